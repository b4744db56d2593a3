"""A swarm in flight: an animation that needs no script, and stills for print."""

import base64
import io

import numpy as np
from matplotlib.image import imsave

from herdlab.analysis.pages import blocks
from herdlab.analysis.pages.page import Page
from herdlab.analysis.plots import style, swarm
from herdlab.experiments.storage.results import Results

SECONDS_PER_SNAPSHOT = 0.2


def flight(page: Page, results: Results) -> blocks.Html:
    if (run := swarm.first_recorded(results)) is None:
        return blocks.note(f"No run of {results.name} recorded positions in two dimensions.")
    image = io.BytesIO()
    imsave(image, run.heights, cmap=swarm.SHADES, origin="lower", format="png")
    low, high = run.box
    percent = 100 * (run.positions - low) / (high - low)
    paths = [
        [";".join(map(str, np.round(along, 2))) for along in (x, 100 - y)]  # SVG's y runs down
        for x, y in percent.transpose(1, 2, 0)
    ]
    seconds = round(SECONDS_PER_SNAPSHOT * len(percent), 1)
    landscape = base64.b64encode(image.getvalue()).decode()
    caption = f"{len(paths)} particles on {run.problem}. Lighter is lower, and better."
    return blocks.stack(
        blocks.macro("flight", landscape, paths, seconds, style.COLOURS["PSO"]),
        page.figure("swarm", swarm.snapshots(run), caption),
    )
