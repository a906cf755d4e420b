from typing import Annotated

import typer

from agentzone.commands.options import Env
from agentzone.terminal import out


def chat(
    env: Env = "local",
    host: Annotated[str | None, typer.Option(help="fargate or runtime. The default is the first listed.")] = None,
) -> None:
    """Serve the chat page on this machine, for an environment on any host."""
    from agentzone.chat import ChatServer
    from agentzone.deployment import find_deployment

    deployment = find_deployment(env, host)
    server = ChatServer(deployment)
    out.print(f"Chat with {env} on {deployment.host} at {server.url}  (Ctrl-C stops it)")
    server.run()
