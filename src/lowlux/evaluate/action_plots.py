"""Pictures of how a recogniser does. This module needs matplotlib."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from lowlux.action.recogniser import Recogniser
from lowlux.action.trail import RATE, STEPS, Trail
from lowlux.core.arrays import Floats
from lowlux.evaluate.actions import ActionScore, summed
from lowlux.evaluate.curves import Epoch, read_curves

DPI = 110
as_text = matplotlib.rc_context({"text.parse_math": False})  # labels are the user's


def plot_variant(
    runs: Sequence[Path],
    scores: Sequence[ActionScore],
    trails: Sequence[tuple[str, Trail]],
    folder: Path,
    prefix: str,
) -> None:
    """`trails` have their labels. The attention shown is the first run's. Depth has neither."""
    plot_confusion(scores, folder / f"{prefix}confusion.png")
    if trails:
        _plot_attention(Recogniser(runs[0]), trails, folder / f"{prefix}attention.png")
    if curves := list(filter(None, map(read_curves, runs))):
        _plot_curves(curves, folder / f"{prefix}training.png")


@as_text
def plot_confusion(scores: Sequence[ActionScore], target: Path) -> None:
    confusion = summed(scores)
    labels, answers = list(confusion), list(next(iter(confusion.values())))
    counts = np.array([list(row.values()) for row in confusion.values()])
    figure = Figure((2.5 + 0.5 * len(answers), 1.8 + 0.45 * len(labels)), DPI, layout="constrained")
    axes, shares = figure.subplots(), counts / counts.sum(axis=1, keepdims=True)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(answers)), answers, rotation=45, ha="right")
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="Answer", ylabel="Label")
    figure.savefig(target)


def _plot_curves(runs: Sequence[Sequence[Epoch]], target: Path) -> None:
    figure = Figure((8, 3.2), DPI, layout="constrained")
    for axes, measure, title in zip(
        figure.subplots(1, 2), ("loss", "right"), ("Loss", "Share right"), strict=True
    ):
        for number, epochs in enumerate(runs):
            for name, prefix, colour in ("training", "", "C0"), ("validation", "validation_", "C1"):
                values = np.array([getattr(epoch, prefix + measure) for epoch in epochs], float)
                axes.plot(
                    range(1, len(epochs) + 1), values, ".-", color=colour, label="_" * number + name
                )
        axes.set(xlabel="Epoch", title=title)
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(target)


@as_text
def _plot_attention(
    recogniser: Recogniser, trails: Sequence[tuple[str, Trail]], target: Path
) -> None:
    """One line per clip, grouped by label, for the window that ends with the clip."""
    groups: dict[str, list[Floats]] = {label: [] for label in sorted({name for name, _ in trails})}
    for label, trail in trails:
        if len(trail):
            groups[label].append(recogniser.run(trail.window(trail.times_s[-1]))[1])
    rows = np.reshape([row for group in groups.values() for row in group], (-1, STEPS))
    figure = Figure((7, 1.5 + 0.5 * len(groups)), DPI, layout="constrained")
    axes, ends = figure.subplots(), np.cumsum([len(group) for group in groups.values()])
    extent = (-STEPS / RATE, 0, max(len(rows), 1), 0)
    image = axes.imshow(
        100 * rows, aspect="auto", extent=extent, cmap="magma", interpolation="none"
    )
    axes.hlines(ends[:-1], *extent[:2], color="white", linewidth=0.8)
    axes.set_yticks(ends - np.diff(ends, prepend=0) / 2, list(groups))
    axes.set(xlabel="Seconds before the last sighting")
    figure.colorbar(image, label="Attention per frame, %")
    figure.savefig(target)
