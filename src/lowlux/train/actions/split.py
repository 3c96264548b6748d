"""Sets clips aside for validation, whole groups at a time: near repeats would flatter the model."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from lowlux.evaluate.action_labels import LabelledClip

WANTED, MOST = 0.2, 0.5  # shares of each action's clips


def validation_groups(clips: Sequence[LabelledClip], seed: int) -> set[str]:
    """An action whose clips are all of one group gets none, rather than a leaky one."""
    totals, groups = Counter(clip.label for clip in clips), defaultdict[str, Counter[str]](Counter)
    for clip in clips:
        groups[clip.group][clip.label] += 1
    names, chosen, aside = sorted(groups), set(), Counter[str]()
    for index in np.random.default_rng(seed).permutation(len(names)):
        group = groups[names[index]]
        wanted = any(aside[label] < WANTED * totals[label] for label in group)
        if wanted and all(aside[label] + n <= MOST * totals[label] for label, n in group.items()):
            chosen.add(names[index])
            aside += group
    return chosen
