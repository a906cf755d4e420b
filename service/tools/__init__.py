"""An agent's tools: the Gateway, MCP servers, the catalog and `tools.py`. A turn gets them from `Toolbox`."""
