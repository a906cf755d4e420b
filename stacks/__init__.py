"""The stacks of a landing zone: constructs joined, and grants made where they join."""

from stacks.account import AccountStack
from stacks.landing_zone import LandingZone
from stacks.wiring import Wire, WiredResource, ZoneStack

__all__ = ["AccountStack", "LandingZone", "Wire", "WiredResource", "ZoneStack"]
