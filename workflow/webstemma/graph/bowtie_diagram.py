"""Draw a bow-tie in which each region's area is its share of the nodes."""

import math
from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.patches import Circle, Patch, Polygon, Rectangle
from matplotlib.typing import ColorType

from webstemma.core.output.figures import hide_axis

LABELS = {
    "core": "core",
    "in": "IN",
    "out": "OUT",
    "tube": "tubes",
    "in_tendril": "in-tendrils",
    "out_tendril": "out-tendrils",
    "other": "other",
    "disconnected": "disconnected",
}
GAP = 0.08
STRIP = 5
"""How much wider than high the tubes and tendrils are."""


def shapes(counts: Mapping[str, int]) -> dict[str, Patch]:
    """Return a shape for each region that has nodes. Their areas sum to 1, and none overlap."""
    total = sum(counts.values())
    area = {region: count / total for region, count in counts.items()}
    radius = {region: math.sqrt(share / math.pi) for region, share in area.items()}
    wing = {region: math.sqrt(2 * area[region]) for region in ("in", "out")}
    width = {region: math.sqrt(STRIP * share) for region, share in area.items()}
    core = radius["core"]
    top = max(core, wing["in"] / 2, wing["out"] / 2) + GAP

    def triangle(region: str, side: int) -> Patch:
        far, half = side * (core + wing[region]), wing[region] / 2
        return Polygon([(side * core, 0), (far, half), (far, -half)])

    def strip(region: str, left: float, bottom: float) -> Patch:
        return Rectangle((left, bottom), width[region], width[region] / STRIP)

    right = max(core + wing["out"], GAP + width["out_tendril"], width["tube"] / 2) + GAP
    apart = right + 2 * radius["other"] + GAP + radius["disconnected"]
    drawn = {
        "core": Circle((0, 0), core),
        "in": triangle("in", -1),
        "out": triangle("out", 1),
        "tube": strip("tube", -width["tube"] / 2, -top - width["tube"] / STRIP),
        "in_tendril": strip("in_tendril", -GAP - width["in_tendril"], top),
        "out_tendril": strip("out_tendril", GAP, top),
        "other": Circle((right + radius["other"], 0), radius["other"]),
        "disconnected": Circle((apart, 0), radius["disconnected"]),
    }
    return {region: shape for region, shape in drawn.items() if counts[region]}


def draw_bowtie(axes: Axes, counts: Mapping[str, int], colors: Mapping[str, ColorType]) -> None:
    for region, shape in shapes(counts).items():
        shape.set(color=colors[region], linewidth=0, label=f"{LABELS[region]} {counts[region]:,}")
        axes.add_patch(shape)
    hide_axis(axes)
    axes.set_aspect("equal")
    axes.legend(
        loc="center left", bbox_to_anchor=(1, 0.5), handlelength=0.8, labelspacing=0.15, borderpad=0
    )
