from enum import StrEnum
from typing import Annotated

import typer

from agentzone.commands.options import AllowDataLoss, Env, Image


class Scope(StrEnum):
    ENVIRONMENT = "environment"
    ACCOUNT = "account"


def deploy(
    env: Env = "dev",
    image: Image = None,
    scope: Annotated[
        Scope, typer.Option(case_sensitive=False, help="`account` deploys GitHub's roles to the environment's account.")
    ] = Scope.ENVIRONMENT,
    allow_data_loss: AllowDataLoss = None,
) -> None:
    """Deploy the working tree at once, with no smoke tests, eval gate or rollback."""
    from agentzone.delivery import deploy as deploying
    from agentzone.delivery.status import read_status, show_status
    from zonespec import load_zone

    zone = load_zone(env=env)
    if scope is Scope.ACCOUNT:
        deploying.deploy_account(zone)
    else:
        deploying.deploy(zone, image, allow_data_loss)
        show_status(read_status(zone))
