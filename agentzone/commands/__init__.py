"""The subcommands of `agentzone`, a module each."""
