"""The option that `deploy` and `release` share. It imports nothing heavy."""

from pathlib import Path
from typing import Annotated

import typer

Image = Annotated[
    Path | None,
    typer.Option(metavar="ARCHIVE", help="Deploy the image that `agentzone build` made, instead of building one."),
]
