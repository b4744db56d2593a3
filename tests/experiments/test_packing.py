import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlab.experiments.jobs.packing import USUAL, pack, seconds


def cell(key, seeds, seconds=0.01, references=()):
    shared = {"references": list(references), "downloads": [], "workers": 1}
    return {"key": key, "seeds": list(seeds), "seconds": seconds, **shared}


drawn = st.tuples(
    st.sets(st.integers(0, 40)).map(sorted),
    st.floats(1e-4, 500),
    st.sampled_from([(), ("a.py:f",), ("b.py:f",)]),
)


@given(st.lists(drawn, max_size=8), st.integers(1, 12), st.integers(1, 100))
def test_each_run_is_in_one_job_within_the_limits(drawn, block_size, slots):
    cells = [cell(key, *values) for key, values in enumerate(drawn)]
    jobs = list(pack(cells, block_size, slots))
    packed = [(part["key"], seed) for job in jobs for part in job for seed in part["seeds"]]
    assert sorted(packed) == [(part["key"], seed) for part in cells for seed in part["seeds"]]
    for job in jobs:
        assert all(0 < len(part["seeds"]) <= block_size for part in job)
        assert all(part["references"] == job[0]["references"] for part in job)
    assert block_size > 1 or len(jobs) == len(packed)


def test_cheap_cells_share_a_job_but_users_code_fills_every_slot():
    assert len(list(pack([cell(key, range(5)) for key in range(40)], 50, 4))) == 1
    assert len(list(pack([cell(0, range(20), references=["a.py:f"])], 50, 4))) == 4


@pytest.mark.parametrize("slots", [2, 8, 50])
def test_few_jobs_keep_every_slot_busy_to_the_end(slots):
    cells = [cell(key, range(20), seconds=1 + key % 3) for key in range(100)]
    lengths = [sum(map(seconds, job)) for job in pack(cells, 50, slots)]
    busy = [0] * slots
    for length in sorted(lengths, reverse=True):
        busy[busy.index(min(busy))] += length
    assert max(busy) <= sum(lengths) / slots + USUAL
    assert len(lengths) <= 12 * slots
