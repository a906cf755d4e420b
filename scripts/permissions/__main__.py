"""Writes docs/permissions.md. `make docs` runs it."""

from scripts.permissions.page import PAGE, render

PAGE.write_text(render(), encoding="utf-8")
