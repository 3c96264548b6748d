"""`lowlux models`."""

from typing import Annotated

import typer

from lowlux.cli.output import complain, say
from lowlux.core.errors import ModelError
from lowlux.core.stock import StockModel

app = typer.Typer(description="Manage the pose models.", no_args_is_help=True)


@app.command()
def fetch(
    pose: Annotated[
        StockModel | None, typer.Option(case_sensitive=False, description="Only this model.")
    ] = None,
) -> None:
    """Download and check the pose models, for a machine that will be offline.

    They go to the folder that LOWLUX_MODELS names, or else to your data folder.
    """
    from lowlux.models.folder import obtain
    from lowlux.models.sources import SOURCES

    failed = False
    for model in [pose] if pose else StockModel:
        try:
            say(f"{model} ({SOURCES[model].licence}) is ready in {obtain(model)}")
        except ModelError as error:
            complain(error)
            failed = True
    raise typer.Exit(1 if failed else 0)
