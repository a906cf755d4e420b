"""Conversations with checks on each reply: what `eval` and `smoke` both play."""
