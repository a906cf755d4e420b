from typing import Annotated

import typer

from agentzone.commands.options import AsJson, Env


def status(
    env: Env = "local",
    drift: Annotated[bool, typer.Option("--drift", help="Also look for changes made outside CloudFormation.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show an environment's stacks, addresses and recent releases. Exits 1 for a failed stack, or for drift."""
    from agentzone.delivery.status import read_status, show_status
    from zonespec import load_zone

    report = read_status(load_zone(env=env), drift=drift)
    if as_json:
        print(report.model_dump_json(indent=2))
    else:
        show_status(report)
    raise typer.Exit(0 if report.is_sound else 1)
