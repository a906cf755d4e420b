"""The table with which each benchmark ends."""

from collections.abc import Iterable

Target = tuple[str, float, float]
"""A name, our figure, and the most that it may be."""


def judge(targets: Iterable[Target]) -> int:
    """Prints the table, and returns the exit status: 1 if a target is missed."""
    print("\n| Target | agentzone | At most | |\n|---|--:|--:|---|")
    missed = False
    for name, figure, limit in targets:
        print(f"| {name} | {_short(figure)} | {_short(limit)} | {'met' if figure <= limit else 'missed'} |")
        missed |= figure > limit
    return int(missed)


def _short(number: float) -> str:
    return f"{number:.3g}" if number < 100 else f"{number:,.0f}"
