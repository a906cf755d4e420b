"""The stacks of a landing zone: constructs joined, and grants made where they join."""
