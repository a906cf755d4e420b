"""The option that `plan`, `deploy` and `release` share. It imports nothing heavy."""

from typing import Annotated

import typer

AllowDataLoss = Annotated[
    list[str] | None,
    typer.Option(
        "--allow-data-loss",
        metavar="NAME",
        help="Accept the loss of this resource or stack, as the plan names it. Repeat it, or separate names by commas.",
    ),
]
