"""A CDK cloud assembly: making one, reading it, and following its references."""

from agentzone.assembly.model import Assembly, Resource
from agentzone.assembly.reading import read_assembly
from agentzone.assembly.stack import Stack
from agentzone.assembly.synthesis import synthesize

__all__ = ["Assembly", "Resource", "Stack", "read_assembly", "synthesize"]
