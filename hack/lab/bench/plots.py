"""Figures for the docs."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

MARKERS = "os*Dv^"


def scatter(path: Path, title: str, x: str, y: str, series: Mapping[str, Sequence[tuple[float, float]]]) -> None:
    from matplotlib.figure import Figure  # It takes a second to load.

    figure = Figure(figsize=(7, 4.6), layout="constrained")
    axes = figure.subplots()
    for (name, points), marker in zip(series.items(), cycle(MARKERS), strict=False):
        axes.scatter([each[0] for each in points], [each[1] for each in points], s=70, marker=marker, label=name)
    axes.set(title=title, xlabel=x, ylabel=y, ylim=(0, None))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=2)
    figure.savefig(path, metadata={"Software": None})
