"""Gives each turn its tools, merged from the Gateway, MCP servers, the catalog and `tools.py`."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from strands.types.tools import AgentTool

from service.attachments.turn_files import TurnFiles
from service.tools.catalog import catalog_tools
from service.tools.functions import load_code
from service.tools.gateway import Gateway
from service.tools.secrets import Secrets
from service.tools.state import State
from service.tools.turn_context import TurnContext, User
from service.tools.turn_tools import TurnTools
from zonespec.agent import Agent
from zonespec.settings import AgentResources, ServiceSettings

if TYPE_CHECKING:
    from service.tools.mcp_servers import McpServers


class Toolbox:
    """One per process. `client` returns the shared boto3 client of a service, and is called in threads."""

    def __init__(self, settings: ServiceSettings, client: Callable[[str], Any]) -> None:
        self._settings = settings
        self._client = client
        self._secrets = Secrets(client)
        self._gateway = Gateway(settings.gateway_url, settings.service_key)
        self._has_servers = False
        self._catalog: dict[str, AgentTool] = {}
        self._functions: dict[str, dict[str, AgentTool]] = {}
        self._entrypoints: dict[str, Callable[[Any], Any]] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(self._gateway.close(), self._keep_servers([]))

    async def prepare(self, agents: Iterable[Agent]) -> None:
        """Take on a new set of agents. After a `ConfigError`, the previous set still works."""
        agents = list(agents)
        for agent in agents:
            self._catalog |= await asyncio.to_thread(catalog_tools, agent)
        loaded = {agent.id: await asyncio.to_thread(load_code, agent) for agent in agents}
        # A turn that began before a reload may still ask for a function that has since been removed.
        self._functions |= {id_: self._functions.get(id_, {}) | found for id_, (found, _) in loaded.items()}
        self._entrypoints |= {id_: entrypoint for id_, (_, entrypoint) in loaded.items() if entrypoint}
        await self._keep_servers(agents)

    def entrypoint(self, agent: Agent) -> Callable[[Any], Any]:
        return self._entrypoints[agent.id]

    def start_listing(self, agent: Agent, token: str, groups: tuple[str, ...]) -> None:
        """Ask the Gateway for the user's tools now, so that `for_turn` has less to wait for."""
        if any(entry.type == "gateway" for entry in agent.config.tool_configuration):
            self._gateway.start_listing(token, groups)

    @asynccontextmanager
    async def for_turn(
        self,
        agent: Agent,
        resources: AgentResources,
        user: User,
        token: str,
        state: State,
        files: TurnFiles | None = None,
    ) -> AsyncIterator[TurnTools]:
        """The agent's tools, acting for one user. Raises `ToolsUnavailable` if they cannot be listed."""
        turn = TurnContext(
            settings=self._settings,
            agent=agent,
            resources=resources,
            user=user,
            token=token,
            state=state,
            client=self._client,
            secret=partial(self._secrets.read, resources),
            call_gateway=partial(self._gateway.call_tool, token),
            files=files,
        )
        try:
            yield await self._gather(turn)
        finally:
            if turn.sessions.end():
                await asyncio.shield(asyncio.to_thread(turn.sessions.stop_all))

    @cached_property
    def _servers(self) -> "McpServers":
        from service.tools.mcp_servers import McpServers

        return McpServers()

    async def _keep_servers(self, agents: list[Agent]) -> None:
        self._has_servers |= any(agent.config.mcp_server_configuration for agent in agents)
        if self._has_servers:
            await self._servers.keep_only(agents)

    async def _gather(self, turn: TurnContext) -> TurnTools:
        tools = TurnTools(turn)
        entries = turn.agent.config.tool_configuration
        for entry in entries:
            if entry.type == "strands-agents-tool":
                tools.add_function(entry, self._catalog[entry.name])
            elif entry.type == "self-created-tool":
                tools.add_function(entry, self._functions[turn.agent.id][entry.name])
        if declared := {entry.name: entry for entry in entries if entry.type == "gateway"}:
            # A declared tool that the Gateway does not list is one that a policy keeps from this user.
            for tool in await self._gateway.list_tools(turn.token, turn.user.groups):
                if tool.name in declared:
                    tools.add_mcp_tool("gateway", tool, turn.call_gateway, approval=declared[tool.name].approval)
        for config in turn.agent.config.mcp_server_configuration:
            offered, call_tool = await self._servers.tools(turn, config)
            for tool in offered:
                tools.add_mcp_tool(config.label, tool, call_tool, approval=config.approval)
        return tools
