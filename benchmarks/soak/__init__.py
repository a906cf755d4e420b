"""Two replicas of the service under faults: `python -m benchmarks.soak`."""
