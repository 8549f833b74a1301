"""Where failing code ends up, beside where the reference does."""

import textwrap
from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from tdcheck.demos.drawing import Picture, colour, exact, landmark, legend, picture, points
from tdcheck.reporting.report import Effect, Report

MOST_PANELS = 24


def failures(reports: Iterable[Report]) -> Picture | None:
    """A panel for each failing report that has an effect, or None if none has."""
    found = [(each, each.effect) for each in reports if each.verdict == "fail" and each.effect]
    if not found:
        return None
    shown = found[:MOST_PANELS]
    part = f" (the first {len(shown)} of {len(found)})" if len(shown) < len(found) else ""
    heading = f"Where learning settles on a generated problem{part}"
    figure, panels = picture(heading, len(shown), columns=2 if len(shown) == 4 else 3)
    for axes, (report, effect) in zip(panels, shown, strict=True):
        cause = ", ".join(report.faults) or report.behaves_as
        lines = [f"{report.name} ({report.algorithm})", *([cause] if cause else [])]
        title = "\n".join(textwrap.fill(line, 40, max_lines=2) for line in lines)
        axes.set_title(title, fontsize="medium", parse_math=False, usetex=False)
        _draw(axes, effect)
    legend(figure, 3)
    return figure


def _draw(axes: Axes, effect: Effect) -> None:
    states = np.arange(1, len(effect.true_values) + 1)
    exact(axes, states, effect.true_values, "true values")
    landmark(axes, np.array([states, effect.reference_values]), "o", "the reference")
    yours = "∞" if effect.error is None else f"{round(effect.error, 8):.3g}"
    errors = f"value error: yours {yours}, reference {round(effect.reference_error, 8):.3g}"
    axes.set(xticks=states, xlabel=f"state\n{errors}", ylabel="value")
    axes.margins(0.1, 0.15)
    if effect.values is None:
        _announce(axes, "YOUR CODE DIVERGES")
        return
    axes.vlines(states, effect.reference_values, effect.values, color=colour(1), linewidth=1)
    points(axes, states, effect.values, 1, "your code")
    if np.allclose(effect.values, effect.reference_values, rtol=0, atol=1e-4):
        _announce(axes, "same end, by a different path")


def _announce(axes: Axes, text: str) -> None:
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.2 * (high - low))
    box = {"facecolor": "white", "edgecolor": colour(1), "linewidth": 2}
    axes.text(0.5, 0.92, text, transform=axes.transAxes, ha="center", weight="bold", bbox=box)
