"""LPAC-Net's experiments on our data: accuracy over five seeds, and the paper's ablations.

    python benchmarks/actions.py CLIPS.csv RUNS [--only accuracy components ...]

It trains on the train rows and scores the test rows. Models and results are kept in the folder
RUNS, and what is there is not done again. It prints tables with the paper's figures beside ours.
"""

import argparse
import json
import statistics
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from disturbances import Spoiled, corrected, hidden, misplaced

from lowlux import Analyzer
from lowlux.core.light_steps import DEFAULT_STEPS
from lowlux.evaluate.action_labels import read_labelled, training_clips, with_use
from lowlux.evaluate.actions import compare
from lowlux.evaluate.pose_cache import Viewing, cached_trails
from lowlux.models.trained import MANIFEST, read_manifest
from lowlux.train.actions.encoding import Design
from lowlux.train.actions.graph import read_network
from lowlux.train.actions.lessons import Course, Lesson, clip_scores
from lowlux.train.actions.own import Recipe, train_actions
from lowlux.train.actions.viewings import training_viewings

SEEDS = range(5)
SCRATCH_EPOCHS = 20
LIGHT, NO_LIGHT = DEFAULT_STEPS, frozenset()
RAW = Design(centred=False, turned=False, erased=False, mask=False)
POLAR = Design(erased=False, mask=False)

# Each row has the paper's figure, if it gives one.
COMPONENTS = {
    "(a) pose and LSTM": (NO_LIGHT, RAW, 84.8),
    "(b) and the encoding": (NO_LIGHT, POLAR, 89.2),
    "(d) light stage, pose and LSTM": (LIGHT, RAW, 93.4),
    "(e) light stage and the encoding": (LIGHT, POLAR, 94.7),
    "(e) with the erased channels": (LIGHT, Design(), None),
    "(e) without the turn to the trunk": (LIGHT, replace(POLAR, turned=False), None),
    "(e) with the confidence scale": (LIGHT, replace(POLAR, gamma=True), None),
}
A, B, D, E, ERASED, UNTURNED, GAMMA = COMPONENTS
CLAIMS = [(B, A), (D, A), (E, D), (UNTURNED, D), (E, UNTURNED), (GAMMA, E), (ERASED, E)]
CORRECTIONS = {  # Kalman filter, bone limits, mask
    "none": ((False, False, False), 68.3),
    "Kalman filter": ((True, False, False), 75.2),
    "bone limits": ((False, True, False), 77.8),
    "Mahalanobis mask": ((False, False, True), 79.1),
    "all three": ((True, True, True), 83.6),
}
PICTURES = {
    "gaussian, no light stage": ("gaussian", NO_LIGHT, 87.41),
    "gaussian": ("gaussian", LIGHT, 91.28),
    "salt and pepper": ("salt_and_pepper", LIGHT, 82.67),
    "impulse": ("impulse", LIGHT, 78.23),
    "periodic": ("periodic", LIGHT, 71.58),
    "flicker": ("flicker", LIGHT, 85.73),
    "a thirtieth of the light": ("dimmer", LIGHT, 89.62),
}


def quietly(done, total):
    pass


class Study:
    def __init__(self, source, runs, analyzer):
        self.runs, self.analyzer = runs, analyzer
        self.train = training_clips(source, None)
        self.test = with_use(read_labelled(source), "test", source)
        self.file = runs / "results.json"
        self.results = json.loads(self.file.read_text()) if self.file.exists() else {}

    def trails(self, viewings):
        return cached_trails(self.analyzer, viewings, quietly)

    def tested(self, light=LIGHT):
        return self.trails([Viewing(clip.path, light=light) for clip in self.test])

    def top1(self, network, names, trails):
        found = [(c.label, t) for c, t in zip(self.test, trails, strict=True) if len(t)]
        scores = clip_scores(network, [t for _, t in found], names.outputs, names.actions)
        answers = np.array(names.actions)[scores.argmax(axis=1)]
        return 100 * float((answers == [label for label, _ in found]).sum()) / len(self.test)

    def tuned(self, seed, trails, *, mask=True):
        """The score of what `lowlux train actions --seed` writes."""
        folder = self.runs / "tuned" / str(seed)
        if not (folder / MANIFEST).exists():
            began, bar = time.monotonic(), lambda title: nullcontext(quietly)
            train_actions(self.train, folder, self.analyzer, Recipe(seed), bar)
            print(f"Seed {seed} trained in {time.monotonic() - began:.0f} s", flush=True)
        network = read_network(folder)
        network.encoding.design = Design(mask=mask)
        return self.top1(network, read_manifest(folder).recogniser, trails)

    def from_scratch(self, seed, light, design):
        """The shipped model knows one encoding only, so no variant may start from it."""
        lessons = []
        for clip in self.train:
            both = self.trails([replace(v, light=light) for v in training_viewings(clip.path)])
            if found := list(filter(len, both)):
                lessons.append(Lesson(clip.label, found))
        course = Course(lessons, None, seed, from_scratch=True, design=design)
        course.schedule = replace(course.schedule, epochs=SCRATCH_EPOCHS)
        with TemporaryDirectory() as checkpoints:
            list(course.run([], Path(checkpoints)))
        return self.top1(course.network, course, self.tested(light))

    def table(self, title, rows, pairs=()):
        """`rows` maps a name to the paper's figure and a function from a seed to ours."""
        print(f"\n| {title} | Ours | The paper |\n|---|---|---|")
        results = self.results.setdefault(title, {})
        for name, (theirs, score) in rows.items():
            ours = results.setdefault(name, {})
            for seed in SEEDS:
                if str(seed) not in ours:
                    ours[str(seed)] = score(seed)
                    self.file.write_text(json.dumps(self.results, indent=1))
            mean, spread = statistics.fmean(ours.values()), statistics.stdev(ours.values())
            print(f"| {name} | {mean:.1f} ± {spread:.1f} | {theirs or ''} |", flush=True)
        for each in compare(results, pairs) if pairs else ():
            print(f"{each.first} - {each.second}: {each.difference:+.1f}, p {each.corrected_p}")


def accuracy(study):
    study.table("Top-1", {"fine-tuned": (95.53, lambda seed: study.tuned(seed, study.tested()))})


def occlusion(study):
    def at(share):
        def score(seed):
            rng = np.random.default_rng(seed)
            return study.tuned(seed, [hidden(trail, share, rng) for trail in study.tested()])

        return "over 80" if share == 0.4 else None, score

    study.table("Joints hidden (Figure 7)", {f"{s:.0%}": at(s) for s in (0.2, 0.4, 0.6, 0.8)})


def correction(study):
    def by(kalman, bones, mask):
        def score(seed):
            rng = np.random.default_rng(seed)
            noisy = [misplaced(trail, rng) for trail in study.tested()]
            trails = [corrected(trail, kalman=kalman, bones=bones) for trail in noisy]
            return study.tuned(seed, trails, mask=mask)

        return score

    rows = {name: (theirs, by(*parts)) for name, (parts, theirs) in CORRECTIONS.items()}
    study.table("Correction of noisy joints (Table 10)", rows, [(n, "none") for n in rows][1:])


def pictures(study):
    def under(how, light):
        viewings = [Spoiled(clip.path, light=light, how=how) for clip in study.test]
        return lambda seed: study.tuned(seed, study.trails(viewings))

    rows = {name: (theirs, under(how, light)) for name, (how, light, theirs) in PICTURES.items()}
    study.table("Noise and flicker (Tables 4 and 5)", rows)


def components(study):
    def variant(light, design):
        return lambda seed: study.from_scratch(seed, light, design)

    rows = {name: (theirs, variant(*parts)) for name, (*parts, theirs) in COMPONENTS.items()}
    study.table("From scratch (Table 9 and section 5.4)", rows, CLAIMS)


def main():
    parts = {f.__name__: f for f in (accuracy, occlusion, correction, pictures, components)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clips", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--pose", default="yolo")
    args = parser.parse_args()
    args.runs.mkdir(parents=True, exist_ok=True)
    with Analyzer(args.pose) as analyzer:
        study = Study(args.clips, args.runs, analyzer)
        for name in args.only:
            parts[name](study)


if __name__ == "__main__":
    main()
