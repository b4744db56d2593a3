"""Chooses the dense, the sparse or the learning herd for an algorithm's features."""

from herdlab.algorithms.parts.features import FEATURE_BYTES, Features, Sets, index_table
from herdlab.algorithms.parts.herding import Herd, herding_cost
from herdlab.algorithms.parts.learned_pairs import LearningHerd
from herdlab.algorithms.parts.sparse_herding import SparseHerd
from herdlab.algorithms.parts.variant import Variant
from herdlab.core.evaluator import Evaluator
from herdlab.core.limits import check_size

AnyHerd = Herd | SparseHerd


def is_dense(space: Features | Sets) -> bool:
    return isinstance(space, Features) and space.name == "all"


def new_herd(
    evaluator: Evaluator,
    variant: Variant,
    space: Features | Sets,
    selection: int = 1,
    streams: int = 1,
) -> AnyHerd:
    """A herd whose target is the uniform distribution, or one near the run's start."""
    n, random = evaluator.n, evaluator.random
    herd: AnyHerd
    if is_dense(space):
        herd = Herd(n, variant, random, selection)
    elif isinstance(space, Features) and space.name == "learned":
        check_size(f"the learned pairs at n={n}", FEATURE_BYTES * space.count(n))
        herd = LearningHerd(n, space.degree, variant, random, selection, streams)
    else:
        sets = (
            space.sets(n, random, evaluator.interactions) if isinstance(space, Features) else space
        )
        herd = SparseHerd(n, index_table(sets, n), variant, random, selection, streams)
    herd.aim_near(evaluator.start)
    evaluator.watch(discrepancy=herd.discrepancy)
    return herd


def herd_cost(n: int, space: Features | Sets, streams: int = 1) -> tuple[float, float]:
    """The seconds that a sample takes, and the bytes that the herd takes."""
    if is_dense(space):
        return herding_cost(n)
    if isinstance(space, Features):
        count, order = space.count(n), space.order
    else:
        count, order = len(space), max(map(len, space), default=2)
    return 1e-9 * n + 2e-9 * (n + count) * order**2 / streams, FEATURE_BYTES * (n + count)
