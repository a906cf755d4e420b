"""Writes a report as JSON, JUnit, Markdown and a self-contained HTML page."""

import json
import re
from collections import Counter
from math import ceil
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from agentzone.errors import InputError
from agentzone.evals.gate import shown
from agentzone.evals.regression import pair_cases
from agentzone.evals.report import CRITERIA, OVERALL, AgentResult, CaseResult, Report, Trial, values

PAGE = "report.html"
NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def make_folder(folder: Path) -> Path:
    """Called before a run too, so that a bad path does not cost its results."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Reports cannot go in {folder}: {error.strerror}. Choose another folder.") from None
    return folder


def write_reports(report: Report, baseline: Report | None, folder: Path) -> None:
    """Write report.json, junit.xml, summary.md and report.html."""
    make_folder(folder)
    (folder / "report.json").write_text(report.model_dump_json(indent=2) + "\n", encoding="utf-8")
    for name in ("junit.xml", "summary.md", PAGE):
        text = TEMPLATES.get_template(f"{name}.j2").render(report=report, baseline=baseline)
        (folder / name).write_text(NOT_IN_XML.sub("\ufffd", text), encoding="utf-8")


def tally(agent: AgentResult) -> str:
    """Such as `1 failed, 11 passed`."""
    return ", ".join(f"{count} {status}" for status, count in sorted(agent.statuses.items()))


def checks_passed(case: CaseResult) -> str:
    """Such as `2/3`: the trials that passed every exact check."""
    return f"{sum(not trial.failures for trial in case.trials)}/{len(case.trials)}"


def _distribution(trials: list[Trial], criterion: str) -> dict[int, float]:
    """The share of judged trials that got each score."""
    scores = values(trials, criterion)
    counts = Counter(map(round, scores))
    return {score: counts[score] / len(scores) for score in range(1, 6)} if scores else {}


def _worst_first(trials: list[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: (not trial.failures, trial.measures.get(OVERALL, 0)))


def _percentile(numbers: list[float], percent: int) -> float:
    return sorted(numbers)[ceil(len(numbers) * percent / 100) - 1]


def _markdown_text(text: Any) -> str:
    """A code span: the one place where GitHub makes no link, mention, image or markup of a model's words."""
    return "`{}`".format(" ".join(str(text).replace("`", "'").replace("|", "¦").split()))


TEMPLATES = Environment(
    loader=PackageLoader("agentzone.evals"),
    autoescape=lambda name: name != "summary.md.j2",
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.globals.update(CRITERIA=CRITERIA, shown=shown, pair_cases=pair_cases)
TEMPLATES.filters.update(
    checks_passed=checks_passed,
    distribution=_distribution,
    json=lambda value: json.dumps(value, ensure_ascii=False),
    percentile=_percentile,
    tally=tally,
    text=_markdown_text,
    worst_first=_worst_first,
)
