"""The agent service: any agent in `config/agents/`, over HTTP."""
