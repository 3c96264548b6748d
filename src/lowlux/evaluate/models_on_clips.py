"""Several action models on the same labelled clips, each of which is read only once."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lowlux.action.clips import classify_trail
from lowlux.action.trail import Trail
from lowlux.analysis import Analyzer
from lowlux.config.schema import Camera
from lowlux.core.overlap import all_results
from lowlux.core.progress import Progress
from lowlux.depth.clips import classify_cutouts, subject_cutouts
from lowlux.depth.recogniser import DepthRecogniser
from lowlux.evaluate.action_labels import LabelledClip, as_known
from lowlux.evaluate.actions import ActionScore, score_actions
from lowlux.evaluate.pose_cache import Viewing, cached_trails
from lowlux.video.footage import depth_clip


@dataclass(frozen=True)
class Result:
    """`trails` have their labels, by the model's names for them."""

    score: ActionScore
    trails: Sequence[tuple[str, Trail]] = ()


def on_skeletons(
    folders: Sequence[Path],
    clips: Sequence[LabelledClip],
    analyzer: Analyzer,
    camera: Camera,
    progress: Progress,
) -> dict[Path, Result]:
    models = {folder: analyzer.recogniser(folder) for folder in folders}
    truths = {folder: _truths(clips, model.actions) for folder, model in models.items()}
    trails = cached_trails(analyzer, [Viewing(clip.path) for clip in clips], progress, camera)
    return {
        folder: Result(
            score_actions(truths[folder], [classify_trail(each, model).label for each in trails]),
            list(zip(truths[folder], trails, strict=True)),
        )
        for folder, model in models.items()
    }


def on_depth(
    folders: Sequence[Path], clips: Sequence[LabelledClip], camera: Camera, progress: Progress
) -> dict[Path, Result]:
    models = {folder: DepthRecogniser(folder) for folder in folders}
    truths = {folder: _truths(clips, model.actions) for folder, model in models.items()}

    def labels_of(clip: LabelledClip) -> dict[Path, str | None]:
        cutouts = subject_cutouts(depth_clip(clip.path, camera), camera.field_of_view)
        return {folder: classify_cutouts(cutouts, model).label for folder, model in models.items()}

    answers = all_results(labels_of, clips, progress)
    return {
        folder: Result(score_actions(truths[folder], [labels[folder] for labels in answers]))
        for folder in models
    }


def _truths(clips: Sequence[LabelledClip], actions: Sequence[str]) -> list[str]:
    return [clip.label for clip in as_known(clips, actions)]
