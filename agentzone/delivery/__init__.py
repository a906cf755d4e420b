"""Deploying an environment, releasing to it through smoke tests and the eval gate, and rolling it back."""
