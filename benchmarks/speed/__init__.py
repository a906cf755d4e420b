"""How long the commands take, each beside a baseline: `python -m benchmarks.speed`."""
