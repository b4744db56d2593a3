from herdlab.experiments.jobs.progress import bar


def test_the_time_left_forgets_a_slow_start():
    history = [(second, 2 * max(second - 20, 0)) for second in range(61)]
    assert bar(history, 200).endswith("01:00 so far, about 01:00 left")
    assert bar(history, 200).startswith(" 40%")
    assert bar(history[:22], 200).endswith("00:21 so far")


def test_a_long_run_still_leaves_an_estimate():
    history = [(second, 50 * (second > 10)) for second in range(101)]
    assert bar(history, 100).endswith("about 01:40 left")
