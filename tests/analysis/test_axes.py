import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from herdlab.analysis.plots import style
from herdlab.analysis.plots.axes import drawable, fit_scale, tick_label

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
sizes = st.builds(
    lambda sign, power: sign * 10.0**power, st.sampled_from([-1, 0, 1]), st.floats(-323, 308)
)


def test_the_ticks_of_a_logarithmic_axis():
    ticks = [0, 1, 1e4, 1e-23, -2e-3, 2.5e300]
    assert list(map(tick_label, ticks)) == ["0", "10⁰", "10⁴", "10⁻²³", "−2×10⁻³", "2.5×10³⁰⁰"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(sizes | st.floats(allow_nan=False), min_size=1, max_size=5))
@example([0, 5e-324, 20])
@example([0, 1e-200, 20])
@example([1e-310, 3e-310])
@example([1e-150, 2e-150])
@example([-1e299, 1e299])
@example([1e-90, 1e90])
@example([-1e9, -3, 500, 510])
def test_values_of_any_sign_and_size_are_in_sight(values):
    figure, (ax,) = style.panels(1, width=style.COLUMN)
    style.band(ax, range(len(values)), np.array([values] * 3), "black", marker="o")
    fit_scale(ax, "y", values)
    figure.draw_without_rendering()
    shown = np.sort(drawable(values))
    if not len(shown := shown[~np.isnan(shown)]):
        return
    to_axes = ax.transData + ax.transAxes.inverted()
    heights = to_axes.transform(np.c_[np.zeros(len(shown)), shown])[:, 1]
    assert heights[0] >= 0 and heights[-1] <= 1 and (np.diff(heights) >= 0).all()
    if shown[-1] - shown[0] > max(0.5 * abs(shown).max(), 1e-290):
        assert heights[-1] - heights[0] > 0.1
    low, high = ax.get_ylim()
    assert any(low <= tick <= high for tick in ax.get_yticks())
    assert ax.get_position().width > 0.6
