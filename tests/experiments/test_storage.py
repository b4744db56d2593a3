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
from herdlab.experiments.tracking.dependencies import Present, origin

FORMAT_1 = Path(__file__).with_name("format_1")


def made_up_run(seed, length):
    trace, records = np.full((length, 2), seed / 3), {"a/b": np.arange(length, dtype=np.int8)}
    return store.StoredRun({"seed": seed}, 0.1, {}, {}, {}, origin(Path.cwd()), trace, records)


def stored(key="k"):
    return store.find(Path(key), 0, Present()).runs


@given(st.lists(st.integers(0, 5), min_size=1, max_size=4), st.data())
def test_damage_to_the_store_costs_only_the_run_that_it_hits(lengths, data):
    file, ends = Path("k/0-job.runs"), []
    file.unlink(missing_ok=True)
    for seed, length in enumerate(lengths):
        store.append(file, made_up_run(seed, length))
        ends.append(file.stat().st_size)
    intact = file.read_bytes()
    at = data.draw(st.integers(0, len(intact) - 1))
    hit = sum(end <= at for end in ends)
    flipped = intact[:at] + bytes([intact[at] ^ 1]) + intact[at + 1 :]
    torn = intact[:at] + intact[ends[hit] :]
    for damaged in flipped, torn:
        file.write_bytes(damaged)
        assert set(stored()) == set(range(len(lengths))) - {hit}
        for seed, run in stored().items():
            expected = made_up_run(seed, lengths[seed])
            np.testing.assert_array_equal(run.trace, expected.trace, strict=True)
            np.testing.assert_array_equal(run.records["a/b"], expected.records["a/b"], strict=True)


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
    archive.write(Path("a.npz"), {"format": archive.FORMAT + 1}, {})
    with pytest.raises(ValueError, match="upgrade herdlab"):
        archive.read(Path("a.npz"))


def test_runs_copied_to_another_cell_do_not_count():
    store.append(Path("k/0-job.runs"), made_up_run(0, 1))
    shutil.copytree("k", "other")
    assert (list(stored("k")), list(stored("other"))) == ([0], [])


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
    assert set(found.traces.instance) == {""} and found.problems["NA"]["instances"] is None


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
