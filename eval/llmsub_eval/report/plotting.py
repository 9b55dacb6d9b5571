"""What all figures share: their size, their look and their files."""

import io
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

_WIDTH = 6.3
"""Inches: the text of a two-column paper."""
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C6D31", "#6A3D9A")
"""Mostly Okabe and Ito's, which colour-blind readers can tell apart."""
_MARKERS = "osD^vPX<"
_STYLE = {
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.formatter.useoffset": False,
    "figure.constrained_layout.wspace": 0.06,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.2,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "text.parse_math": False,  # a label may hold dollar signs
}


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    png: bytes
    pdf: bytes


def look_of(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


@contextmanager
def panels(count: int, labels: Sequence[str]) -> Iterator[tuple[Figure, list[Axes]]]:
    """Side by side, over a legend that gives each label the look of its index."""
    with style.context(["default", _STYLE]):
        width = _WIDTH if count > 1 else _WIDTH / 2
        letters = int(width * 17)
        labels = [textwrap.fill(label, letters - 8) for label in labels]
        columns = max(1, letters // (max(map(len, labels), default=0) + 8))
        lines = sum(label.count("\n") + 1 for label in labels)
        figure = Figure((width, 2.1 + 0.15 * -(-lines // columns)), layout="constrained")
        if labels:
            handles = [Line2D([], [], **look_of(index)) for index in range(len(labels))]
            figure.legend(handles, labels, loc="outside lower center", ncols=columns)
        yield figure, list(figure.subplots(1, count, squeeze=False)[0])


def saved(figure: Figure, name: str, caption: str) -> Plot:
    """Call it within `panels`, whose style also governs the files."""
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=300)
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})  # the same results, the same bytes
    return Plot(name, caption, png.getvalue(), pdf.getvalue())
