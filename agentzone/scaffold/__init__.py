"""New projects, agents and tools."""
