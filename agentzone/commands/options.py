"""Options that several commands share."""

from typing import Annotated

import typer

Env = Annotated[str, typer.Option("--env", help="An environment of config/environments.yaml.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]
