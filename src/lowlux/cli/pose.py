"""`lowlux pose`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lowlux.cli import options
from lowlux.cli.choosing import chosen_steps
from lowlux.cli.output import print_record, progress_bar, say, successes
from lowlux.core.overlap import attempts
from lowlux.core.skeleton import JOINTS, SEEN

if TYPE_CHECKING:
    from lowlux.core.poses import Poses


def pose(
    images: Annotated[
        list[Path], typer.Argument(metavar="IMAGE", readable=False, description="Still pictures.")
    ],
    min_score: Annotated[
        float,
        typer.Option(
            ge=0,
            le=1,
            callback=options.a_number,
            description="Leave out people with a lower score.",
        ),
    ] = 0.25,
    pose: options.Pose = None,
    device: options.Device = None,
    light: options.Light = None,
    light_model: options.LightModel = None,
    as_json: options.Json = False,
) -> None:
    """Find each person's box and 17 keypoints in still pictures."""
    from lowlux.analysis import Analyzer

    steps, failed = chosen_steps(light), list[Path]()
    with Analyzer(pose, light_model, device) as analyzer, progress_bar("finding poses") as progress:
        tried = attempts(lambda image: analyzer.poses(image, min_score, steps), images, progress)
        for image, poses in successes(tried, failed):
            _print(str(image), poses, as_json)
    raise typer.Exit(1 if failed else 0)


def _print(source: str, poses: "Poses", as_json: bool) -> None:
    if not as_json:
        say(f"{source}: {len(poses)} {'person' if len(poses) == 1 else 'people'}")
    people = zip(poses.scores.tolist(), poses.boxes.tolist(), poses.keypoints.tolist(), strict=True)
    for score, (left, top, right, bottom), joints in people:
        box = [round(value, 1) for value in (left, top, right - left, bottom - top)]
        if as_json:
            flat = [v for x, y, sure in joints for v in (round(x, 1), round(y, 1), round(sure, 3))]
            print_record(
                {"source": source, "score": round(score, 4), "box": box, "keypoints": flat}
            )
        else:
            seen = f"{sum(sure >= SEEN for *_, sure in joints)} of {len(JOINTS)} joints seen"
            say(
                f"  score {score:.2f}, {box[2]:.0f}x{box[3]:.0f} at ({left:.0f}, {top:.0f}), {seen}"
            )
