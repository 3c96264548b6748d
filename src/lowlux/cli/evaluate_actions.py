"""`lowlux evaluate actions`."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Table

from lowlux.cli import options
from lowlux.cli.choosing import chosen_camera, chosen_pose
from lowlux.cli.output import out, print_record, printable, progress_bar, say, say_figures, tell
from lowlux.core.errors import ConfigError
from lowlux.core.stock import NO_POSE

if TYPE_CHECKING:
    from lowlux.evaluate.actions import ActionScore, Comparison


def actions(
    source: options.LabelledClips,
    models: Annotated[
        list[Path] | None,
        typer.Option(
            "--model",
            metavar="DIR",
            description="A model folder, or a folder of one per seed. "
            "Repeat it to compare variants.",
        ),
    ] = None,
    use: Annotated[
        str, typer.Option(metavar="WORD", description="Which rows, if the table has a use column.")
    ] = "test",
    folder: options.ClipsFolder = None,
    plots: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            file_okay=False,
            description="Draw confusion, training curves and attention.",
        ),
    ] = None,
    pose: options.Pose = None,
    device: options.Device = None,
    config: options.Config = None,
    camera: options.CameraName = None,
    as_json: options.Json = False,
) -> None:
    """Measure top-1, precision and F1 on labelled clips, and test whether variants differ."""
    from lowlux.action.recogniser import PART, SHIPPED
    from lowlux.analysis import Analyzer
    from lowlux.evaluate.action_labels import read_labelled, with_use
    from lowlux.evaluate.actions import compare, runs_in
    from lowlux.evaluate.models_on_clips import on_depth, on_skeletons
    from lowlux.models.trained import folder_with

    if plots:
        options.need_extra("train", "--plots", "matplotlib")
        plots.mkdir(parents=True, exist_ok=True)
    if not models and pose and folder_with(PART, pose):
        models = [Path(pose)]
    variants = {str(model): runs_in(model) for model in models or ()} or {"shipped": {"": SHIPPED}}
    folders = [run for runs in variants.values() for run in runs.values()]
    settings = chosen_camera(config, camera, None, folders[0])
    if len(poses := {chosen_pose(pose, folder, settings) for folder in folders}) > 1:
        raise ConfigError("these models do not share a pose network; measure one at a time")
    listed = read_labelled(source, folder, depth=settings.is_depth)
    clips = with_use(listed, use, source, depth=settings.is_depth)
    if models and not clips[0].use:
        tell(f"No clip of {source} is marked test, so all count. Any that were trained on flatter.")
    with Analyzer(poses.pop(), device=device) as analyzer, progress_bar("measuring") as progress:
        if settings.is_depth:
            results = on_depth(folders, clips, settings, progress)
        else:
            results = on_skeletons(folders, clips, analyzer, settings, progress)

    top1 = {}
    for number, (name, runs) in enumerate(variants.items(), 1):
        scores = {seed: results[run].score for seed, run in runs.items()}
        top1[name] = {seed: score.top1 for seed, score in scores.items()}
        _report(name, analyzer.pose, scores, as_json)
        if plots:
            from lowlux.evaluate.action_plots import plot_variant

            first, prefix = next(iter(runs.values())), f"{number}-" * (len(variants) > 1)
            labelled = results[first].trails
            plot_variant(list(runs.values()), list(scores.values()), labelled, plots, prefix)
    comparisons = compare(top1)
    _report_comparisons(comparisons, as_json)
    if len(comparisons) < math.comb(len(variants), 2):
        tell("A t-test needs two variants with two or more inner folders of the same names.")
    if plots:
        tell(f"The plots are in {plots}")


def _report(name: str, pose: str, scores: Mapping[str, "ActionScore"], as_json: bool) -> None:
    if as_json:
        for seed, score in scores.items():
            print_record({"model": name, "run": seed or None, "pose": pose, **asdict(score)})
        return
    runs = list(scores.values())
    over = f", over {len(runs)} runs" if len(runs) > 1 else ""
    say(f"{name}: {runs[0].clips} clips with {'depth' if pose == NO_POSE else pose}{over}")
    print_scores(runs)


def print_scores(runs: Sequence["ActionScore"]) -> None:
    from lowlux.evaluate.actions import summed

    say_figures(
        {
            "Top-1": _mean([score.top1 for score in runs]),
            "Precision": _mean([score.macro_precision for score in runs]),
            "Macro F1": _mean([score.macro_f1 for score in runs]),
        }
    )
    confusion = summed(runs)
    table = Table("Label \\ answer", box=box.SIMPLE_HEAD, pad_edge=False)
    for answer in next(iter(confusion.values())):
        table.add_column(printable(answer), justify="right", overflow="fold")
    for label, counts in confusion.items():
        table.add_row(printable(label), *(str(count or ".") for count in counts.values()))
    out.print(table)


def _mean(values: Sequence[float]) -> str:
    spread = f" ± {statistics.stdev(values):.1f}" if len(values) > 1 else ""
    return f"{statistics.fmean(values):.1f}{spread} %"


def _report_comparisons(comparisons: Sequence["Comparison"], as_json: bool) -> None:
    for each in comparisons:
        if as_json:
            print_record(asdict(each))
        else:
            p = each.corrected_p
            test = "the same in each, so no test" if p is None else f"corrected p = {p:.2g}"
            say(
                f"{each.first} against {each.second}: {each.difference:+.1f} points over "
                f"{each.seeds} seeds, {test}"
            )
