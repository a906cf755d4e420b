"""An AWS CDK landing zone for AI agents. The public names load on first use, so the command line starts fast."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agentzone.client import AgentError, Client
    from stacks import AccountStack, LandingZone
    from zonespec import ConfigError, load_zone

__all__ = ["AccountStack", "AgentError", "Client", "ConfigError", "LandingZone", "load_zone"]

_HOMES = {
    "AccountStack": "stacks",
    "AgentError": "agentzone.client",
    "Client": "agentzone.client",
    "ConfigError": "zonespec",
    "LandingZone": "stacks",
    "load_zone": "zonespec",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'agentzone' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
