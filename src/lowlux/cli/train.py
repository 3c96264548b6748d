"""`lowlux train`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from lowlux.cli.output import progress_bar, tell
from lowlux.core.errors import ConfigError

app = typer.Typer(help="Train lowlux's own networks.", no_args_is_help=True)


@app.command()
def light(
    photos: Annotated[
        Path, typer.Argument(metavar="PHOTOS", help="A folder of well-lit photos, without labels.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="The model folder to write.")
    ],
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Of every random choice.")] = 0,
    scale: Annotated[
        float, typer.Option(min=0.0001, max=4, help="Of the number of examples and steps.")
    ] = 1,
    credit: Annotated[
        str, typer.Option(metavar="TEXT", help="The photos' source and licence, for the card.")
    ] = "not stated",
) -> None:
    """Train the denoiser and the curve network. Run it again to resume."""
    if not all(map(find_spec, ("torch", "onnxscript", "safetensors"))):
        raise ConfigError("training needs the train extra: pip install 'lowlux[train]'")
    from lowlux.train.light import train_light

    with progress_bar("training") as progress:
        train_light(photos, out, seed, scale, credit, progress)
    tell(f"Wrote {out}. Use it with --light-model.")
