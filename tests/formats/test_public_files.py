"""Public benchmark files, against the values that their index records."""

import gzip
import json
import lzma

import pytest

from herdlab.formats.dimacs import read_clauses
from herdlab.formats.limits import InstanceError
from herdlab.formats.pelikan import read_landscape
from herdlab.formats.quadratic import read_graph, read_qubo

REFUSALS = {
    "cnf/dubois100.cnf": r":14: found 598 clauses .* declares 800: the closing 0 .*\(202 in all",
    "reported/14-weights-above-2p53.wcnf": ":2: the weights do not fit a float64 exactly",
}


def maxsat(path):
    n, starts, literals, weights, hard = read_clauses(path)

    def value(x):
        total = 0
        for c, weight in enumerate(weights):
            if any(x[abs(v) - 1] == (v > 0) for v in literals[starts[c] : starts[c + 1]]):
                total += weight
            elif hard[c]:
                total -= weights.sum() + 1
        return total

    return n, value


def qubo(path, format, instance=None, maximize=None):
    n, *entries = read_qubo(path, format, instance)
    return n, lambda x: sum(w * x[i] * x[j] for i, j, w in zip(*entries, strict=True))


def maxcut(path):
    n, *edges = read_graph(path)
    return n, lambda x: sum(w for i, j, w in zip(*edges, strict=True) if x[i] != x[j])


def nk(path):
    sites, tables, _ = read_landscape(path)
    return len(sites), lambda x: sum(
        table[int("".join(str(x[i]) for i in row), 2)]
        for row, table in zip(sites, tables, strict=True)
    )


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: lzma.compress(data, preset=0)])
@pytest.mark.parametrize("load", [maxsat, qubo, maxcut, nk])
def test_every_row_gives_its_values_or_its_refusal(instances, tmp_path, load, pack):
    index = json.loads((instances / "index.json").read_text())
    rows = [row for row in index if row["problem"] == load.__name__]
    assert rows
    for row in rows:
        path = tmp_path / (instances / row["file"]).name
        path.write_bytes(pack((instances / row["file"]).read_bytes()))
        if "refuse" in row:
            with pytest.raises(InstanceError, match=REFUSALS[row["file"]]):
                load(path, **row["params"])
            continue
        n, value = load(path, **row["params"])
        points = {"zeros": [0] * n, "ones": [1] * n, "alternating": [i % 2 for i in range(n)]}
        values = {name: value(x) for name, x in points.items()}
        assert (n, values) == (row["n"], pytest.approx(row["values"], abs=1e-9)), row["file"]


def test_landscape_keeps_its_optimum(instances):
    assert read_landscape(instances / "nk/nk_30_4.1").optimum == pytest.approx(23.107466, abs=1e-9)
