"""What is wrong with a user's input, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path


@dataclass(frozen=True, order=True)
class Problem:
    """A cause and its fix, at a place in a file. Line 0 means the file as a whole."""

    file: Path
    line: int
    message: str

    def __str__(self) -> str:
        here = Path.cwd()
        file = self.file.relative_to(here) if self.file.is_relative_to(here) else self.file
        return f"{file}:{self.line}: {self.message}" if self.line else f"{file}: {self.message}"


class ConfigError(Exception):
    """Every problem that one run found, one to a line."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        super().__init__("\n".join(map(str, self.problems)))


def suggest(word: str, choices: Iterable[str]) -> str:
    """The fix for a name that is not among `choices`: the nearest one, or else all of them."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.75):
        return f"did you mean {by_lower_case[nearest[0]]}?"
    return f"use one of: {', '.join(sorted(by_lower_case.values()))}" if by_lower_case else "none is declared"
