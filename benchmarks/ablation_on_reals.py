"""What `hea_real` owes to its samples and to its model: `python ablation_on_reals.py FOLDER`.

Each variant has the rates that suited it best on the functions that `hea_real` was tuned on.
Runs are kept in FOLDER, which beside_pycma.py can share.
"""

import sys
from pathlib import Path

import numpy as np
from bbob_runs import ours, pycma, reached, runs, speed_up
from timing import header, row

import herdlab
from herdlab.algorithms.hea_real import HeaReal
from herdlab.algorithms.parts.strategy.gaussian import Rates
from herdlab.algorithms.parts.strategy.quadratic_model import NoModel
from herdlab.algorithms.parts.strategy.samplers import Independent

SIZES = [10, 20]


class MirroredOrthogonal(Independent):
    """Pairs ±z of length √n, up to n of them orthogonal to each other."""

    @herdlab.kernel
    def sample(self, samples: np.ndarray) -> None:
        n = self.blocks.n
        for k in range(0, len(samples), 2):
            z = samples[k]
            self.draw(z)
            for earlier in range(k - k % (2 * n), k, 2):
                self.blocks.mix(z, 1.0, -self.blocks.dot(z, samples[earlier]) / n, samples[earlier])
            self.blocks.assign(z, np.sqrt(n / self.blocks.dot(z, z)), z)
            if k + 1 < len(samples):
                self.blocks.mix(samples[k + 1], 0.0, -1.0, z)


def variant(sampler: type[Independent] | None, rates: Rates, model: bool) -> type[HeaReal]:
    class Variant(HeaReal):
        def parts(self, evaluator, blocks, size):
            parts = super().parts(evaluator, blocks, size)._replace(rates=rates)
            parts = parts._replace(sampler=sampler(blocks, evaluator.random)) if sampler else parts
            return parts if model else parts._replace(model=NoModel())

    return Variant


VARIANTS = {
    "cma_es": "cma_es",
    "independent": variant(Independent, Rates(1, 1.25, 1.05), model=False),
    "mirrored": variant(MirroredOrthogonal, Rates(1.8, 1.5, 1.35), model=False),
    "herded": variant(None, Rates(1.55, 0.85, 1.1, balanced=True), model=False),
    "independent_with_model": variant(Independent, Rates(1, 1.5, 1), model=True),
    "mirrored_with_model": variant(MirroredOrthogonal, Rates(1.1, 1, 1.35), model=True),
    "hea_real": "hea_real",
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    peer = [runs("pycma", pycma("fmin2"), n, 2000 * n, folder) for n in SIZES]
    header("", [f"{what}, n = {n}" for what in ("pycma over it", "Targets") for n in SIZES])
    for name, algorithm in VARIANTS.items():
        own = [runs(name, ours(algorithm), n, 2000 * n, folder) for n in SIZES]
        row(name, [*map(speed_up, peer, own), *map(reached, own)])
