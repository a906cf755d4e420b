"""The service under load, beside two baselines: `python -m benchmarks.load`."""
