"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Env = Annotated[str, typer.Option("--env", help="An environment of config/environments.yaml.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]
Image = Annotated[
    Path | None,
    typer.Option(metavar="ARCHIVE", help="Deploy the image that `agentzone build` made, instead of building one."),
]
AllowDataLoss = Annotated[
    list[str] | None,
    typer.Option(
        "--allow-data-loss",
        metavar="NAME",
        help="Accept the loss of this resource or stack, as the plan names it. Repeat it, or separate names by commas.",
    ),
]
