import csv
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlab.experiments.storage import archive, results, store
from herdlab.experiments.storage.output import atomic, write_csv

FORMAT_1 = Path(__file__).with_name("format_1")
spans = st.tuples(st.integers(0, 30), st.integers(0, 10))


@given(st.integers(1, 30), st.lists(spans, max_size=6), st.integers(1, 12))
def test_new_blocks_hold_exactly_the_missing_seeds(runs, spans, size):
    available = [store.Block("k", first, first + extra) for first, extra in spans]
    blocks = list(store.cover("k", runs, available, size))
    new = [block for block in blocks if block not in available]
    missing = set(range(runs)).difference(*(block.seeds for block in available))
    assert [seed for block in new for seed in block.seeds] == sorted(missing)
    assert all(0 < len(block.seeds) <= size for block in new)
    assert set().union(*(block.seeds for block in blocks)) >= set(range(runs))


def test_any_changed_or_lost_byte_of_an_archive_is_noticed():
    path = Path("a.npz")
    archive.write(path, {"a": 1}, {"b": np.arange(3)})
    intact = path.read_bytes()
    assert archive.read(path)[1]["b"].tolist() == np.load(path)["b"].tolist() == [0, 1, 2]
    for i in range(len(intact)):
        for damaged in (intact[:i], intact[:i] + bytes([intact[i] ^ 1]) + intact[i + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(ValueError, match=r"a\.npz is damaged"):
                archive.read(path)


def test_a_later_format_asks_for_an_upgrade():
    archive.write(Path("a.npz"), {"format": 2}, {})
    with pytest.raises(ValueError, match="upgrade herdlab"):
        archive.read(Path("a.npz"))


def test_a_block_under_another_name_is_refused():
    block, other = store.Block("k", 0, 0), store.Block("k", 1, 1)
    store.write(block, {}, [store.Run(0, np.zeros(2), 1.0, 1, 0, 0.1, np.ones((1, 2)), {})])
    shutil.copy(block.path, other.path)
    assert store.read(block)[1][0].value == 1.0
    with pytest.raises(archive.DamagedError):
        store.read(other)


def test_results_of_format_1_open():
    found = results.load(FORMAT_1)
    assert found.runs[["algorithm", "problem", "seed"]].to_numpy().tolist() == [
        ["=SA", "NA", 0],
        ["=SA", "NA", 1],
    ]
    assert found.runs.solution.str.fullmatch("[01]{12}").all()
    assert found.traces.groupby("seed").value.last().tolist() == found.runs.value.tolist()
    assert "temperature" in found.records["=SA", "NA", 1]
    assert found.problems["NA"]["n"] == 12


@pytest.mark.parametrize("name", ["runs.csv", "provenance.json", "details.npz"])
def test_a_damaged_result_file_is_named(name):
    file = shutil.copytree(FORMAT_1, Path("copy")) / name
    file.write_bytes(file.read_bytes().replace(b"1", b"2", 1))
    with pytest.raises(ValueError, match=f"{name} is damaged"):
        results.load("copy")


def test_a_failed_write_leaves_the_old_file_and_nothing_else():
    Path("a").write_text("old")
    with pytest.raises(OSError, match="full"), atomic("a") as temporary:
        temporary.write_text("ne")
        raise OSError("full")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a", "old")]


def test_csv_keeps_every_digit_and_holds_no_formula():
    texts = ["=1+1", "+x", "@a", "-1 ± 2", "'=1+1", "-1.5e3", "a,b"]
    write_csv(pd.DataFrame({"=h": texts, "v": -(0.1 + 0.2)}), "a.csv")
    header, *rows = csv.reader(Path("a.csv").read_text(encoding="utf-8").splitlines())
    assert header == ["'=h", "v"]
    assert [row[0] for row in rows] == ["'" + text for text in texts[:5]] + texts[5:]
    assert {float(row[1]) for row in rows} == {-(0.1 + 0.2)}
