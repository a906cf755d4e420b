import shlex
from pathlib import Path
from typing import Annotated

import typer


def init(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder. Its name becomes the project's.")],
    minimal: Annotated[bool, typer.Option("--minimal", help="One bare agent instead of the examples.")] = False,
    source: Annotated[
        str | None,
        typer.Option(help="The wheel or git+ URL that the project installs agentzone from. The default is this one's."),
    ] = None,
) -> None:
    """Start a project of your own."""
    from agentzone.scaffold.project import create_project

    create_project(folder, minimal=minimal, source=source)
    print(f"Created {folder}. Deploy it on this machine and smoke-test it with:\n")
    print(f"  cd {shlex.quote(str(folder))} && make demo")
