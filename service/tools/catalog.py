"""The built-in tools. Each is imported only for an agent that uses it, since some bring large libraries."""

from importlib import import_module

from strands.types.tools import AgentTool

from zonespec.agent import Agent


def catalog_tool(name: str) -> AgentTool:
    """Each is in the module of its own name."""
    tool: AgentTool = getattr(import_module(f"service.tools.{name}"), name)
    return tool


def catalog_tools(agent: Agent) -> dict[str, AgentTool]:
    entries = agent.config.tool_configuration
    return {entry.name: catalog_tool(entry.name) for entry in entries if entry.type == "strands-agents-tool"}
