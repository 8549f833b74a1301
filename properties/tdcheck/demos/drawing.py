"""The pictures' common style: what is sampled has colour and markers, what is exact is black."""

from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from numpy.typing import ArrayLike

from tdref.arrays import Array

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "os^Dv<>PXh"
DASHES = ("-", "--", "-.", ":")
FAINT = "0.6"


class Picture(Figure):
    """A Matplotlib figure that a notebook shows without pyplot."""

    def encoded(self, format: str) -> bytes:
        buffer = BytesIO()
        self.savefig(buffer, format=format)
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.encoded("png")


def picture(title: str, panels: int = 1, columns: int = 3) -> tuple[Picture, list[Axes]]:
    columns = min(columns, panels)
    rows = -(-panels // columns)
    size = max(7.5, 2.4 + 3.6 * columns), 1.2 + 3.6 * rows
    figure = Picture(figsize=size, dpi=100, layout="constrained")
    figure.suptitle(title, fontweight="bold")
    axes = [figure.add_subplot(rows, columns, index + 1) for index in range(panels)]
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
    return figure, axes


def legend(figure: Picture, columns: int = 4) -> None:
    """One key for all the panels, below them, where it can hide nothing."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False,
        handlelength=2.6,
    )  # fmt: skip


def sampled(
    axes: Axes, x: ArrayLike, y: ArrayLike, series: int, label: str = "", dashes: str = "-"
) -> None:
    """A curve, with markers that do not line up with those of the other series."""
    gap = max(np.size(x) // 7, 1)
    axes.plot(
        drawable(x), drawable(y), color=colour(series), marker=marker(series), markersize=7,
        markevery=(gap * (series % 4 + 1) // 5, gap), markeredgecolor="white", linewidth=2,
        linestyle=dashes, label=label,
    )  # fmt: skip


def points(axes: Axes, x: ArrayLike, y: ArrayLike, series: int, label: str = "") -> None:
    axes.plot(
        drawable(x), drawable(y), linestyle="", color=colour(series), marker=marker(series),
        markersize=8, markeredgecolor="white", label=label, zorder=4,
    )  # fmt: skip


def exact(axes: Axes, x: ArrayLike, y: ArrayLike, label: str = "", dashes: str = "--") -> None:
    axes.plot(
        drawable(x), drawable(y), color="black", linestyle=dashes, linewidth=1.2, label=label,
        zorder=3,
    )  # fmt: skip


def level(axes: Axes, y: float, label: str = "", dashes: str = ":") -> None:
    axes.axhline(y, color="black", linestyle=dashes, linewidth=1.2, label=label)


def landmark(axes: Axes, where: ArrayLike, shape: str, label: str) -> None:
    """An exact point: hollow, so that what lands on it stays visible."""
    axes.plot(
        *np.asarray(where), linestyle="", marker=shape, markersize=15, markerfacecolor="none",
        color="black", markeredgewidth=1.5, label=label, zorder=5,
    )  # fmt: skip


def frame(axes: Axes, landmarks: ArrayLike, margin: float) -> tuple[Array, Array]:
    """Show a square of the plane of two weights round these points, and return a grid on it."""
    low, high = np.min(landmarks, axis=0), np.max(landmarks, axis=0)
    reach = (0.5 + margin) * (high - low).max()
    x, y = (np.linspace(middle - reach, middle + reach, 40) for middle in (low + high) / 2)
    axes.set(xlim=x[[0, -1]], ylim=y[[0, -1]], aspect=1, xlabel="weight w₁", ylabel="weight w₂")
    across, up = np.meshgrid(x, y)
    return across, up


def colour(series: int) -> str:
    return COLOURS[series % len(COLOURS)]


def marker(series: int) -> str:
    return MARKERS[series % len(MARKERS)]


def drawable(values: ArrayLike) -> Array:
    """A curve stops where it has diverged too far for an axis to follow."""
    numbers = np.asarray(values, dtype=np.float64)
    return np.where(np.abs(numbers) < 1e30, numbers, np.nan)


def plain_log_ticks(axes: Axes) -> None:
    """1, 2, 5, 10 on a logarithmic y axis that spans little more than a decade."""
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
