"""Finds, before a deploy, what AWS would refuse."""
