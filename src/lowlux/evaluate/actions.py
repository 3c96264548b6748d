"""Top-1 accuracy, macro F1 and the confusion matrix; and whether two variants really differ."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.stats import ttest_1samp

from lowlux.core.errors import ConfigError
from lowlux.models.trained import MANIFEST

NOBODY = "(nobody)"
ROUNDING = 0.02  # of two percentages


@dataclass(frozen=True)
class ActionScore:
    """Percentages. `confusion` counts clips by true label, and then by answer."""

    clips: int
    top1: float
    macro_precision: float
    macro_f1: float
    confusion: dict[str, dict[str, int]]


@dataclass(frozen=True)
class Comparison:
    """A paired t-test of top-1 over seeds. `corrected_p` is multiplied by the number of tests.

    Both are None if every seed differs by the same: a spread of nothing would prove anything.
    """

    first: str
    second: str
    seeds: int
    difference: float
    p: float | None
    corrected_p: float | None


def score_actions(truths: Sequence[str], answers: Sequence[str | None]) -> ActionScore:
    """A clip in which nobody was found is wrong. Averages are over the labels that occur."""
    said = [answer or NOBODY for answer in answers]
    labels = sorted(set(truths))
    columns = [*labels, *sorted(set(said) - set(labels))]
    confusion = {label: dict.fromkeys(columns, 0) for label in labels}
    for truth, answer in zip(truths, said, strict=True):
        confusion[truth][answer] += 1
    counts = np.array([list(row.values()) for row in confusion.values()])
    right = counts.diagonal()
    f1 = 2 * right / (counts.sum(axis=1) + counts.sum(axis=0)[: len(labels)])
    precision = right / counts.sum(axis=0)[: len(labels)].clip(1)
    shares = right.sum() / len(truths), precision.mean(), f1.mean()
    top1, macro_precision, macro_f1 = (round(100 * float(share), 2) for share in shares)
    return ActionScore(len(truths), top1, macro_precision, macro_f1, confusion)


def summed(scores: Sequence[ActionScore]) -> dict[str, dict[str, int]]:
    """The confusion of several runs together."""
    tables = [score.confusion for score in scores]
    labels = dict.fromkeys(label for table in tables for label in table)
    answers = labels | dict.fromkeys(a for table in tables for row in table.values() for a in row)
    return {
        label: {a: sum(table.get(label, {}).get(a, 0) for table in tables) for a in answers}
        for label in labels
    }


def compare(
    top1: Mapping[str, Mapping[str, float]], pairs: Sequence[tuple[str, str]] | None = None
) -> list[Comparison]:
    """`top1` is by variant, then by seed. By default, every two that share at least two seeds."""
    gaps = {
        (first, second): [
            top1[first][s] - top1[second][s] for s in top1[first] if s in top1[second]
        ]
        for first, second in pairs or itertools.combinations(top1, 2)
    }
    tests = {pair: np.array(each) for pair, each in gaps.items() if len(each) > 1}
    comparisons = []
    for pair, each in tests.items():
        p = corrected = None
        if np.ptp(each) > ROUNDING:
            p = float(ttest_1samp(each, 0).pvalue)
            corrected = min(p * len(tests), 1)
        comparisons.append(Comparison(*pair, len(each), float(each.mean()), p, corrected))
    return comparisons


def runs_in(folder: Path) -> dict[str, Path]:
    """A model folder itself, or the ones directly inside it by name: one for each seed."""
    if (folder / MANIFEST).exists():
        return {"": folder}
    if runs := {path.parent.name: path.parent for path in sorted(folder.glob(f"*/{MANIFEST}"))}:
        return runs
    raise ConfigError(f"{folder}: neither a model folder nor a folder of them")
