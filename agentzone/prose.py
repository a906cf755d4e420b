"""Indented paragraphs in a terminal report."""

import textwrap

from rich.console import Console

READABLE_WIDTH = 110


def paragraph(console: Console, text: str, *, indent: int, style: str = "") -> None:
    """Lines break between words only, so that a URL or an ARN can still be copied."""
    lines = textwrap.wrap(
        text, min(console.width, READABLE_WIDTH) - indent, break_long_words=False, break_on_hyphens=False
    )
    console.print(textwrap.indent("\n".join(lines), " " * indent), style=style)
