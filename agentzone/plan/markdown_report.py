"""A plan as a pull request's summary."""

import re
from collections.abc import Iterator, Sequence

from agentzone.plan import wording
from agentzone.plan.plan import Plan


def markdown(plan: Plan, title: str) -> str:
    cost = wording.cost_rows(plan)
    total = f"{cost[-1].monthly} a month{cost[-1].change and f' ({cost[-1].change})'}"
    lines = [
        f"### {'✅' if plan.passed else '❌'} {_text(title)}",
        "",
        f"{wording.summary(plan)}. Idle cost: {_text(total)}.",
        "",
    ]
    lines += _dangers(plan)
    for stack, changes in wording.by_stack(plan).items():
        rows = [(c.action, c.resource.label, wording.kind(c.resource), wording.detail(c)) for c in changes]
        lines += _folded(f"{stack}: {len(rows)}", _table(("Action", "Resource", "Type", "Properties"), rows))
    table = _table(("Type", "Resources", "A month", "Change"), [(r.kind, r.names, r.monthly, r.change) for r in cost])
    notes = ["", _text(f"Priced by use: {wording.priced_by_use(plan)}."), "", wording.PRICE_NOTE]
    if unpriced := wording.unpriced(plan):
        notes += ["", _text(f"Not priced, and not in the total: {unpriced}.")]
    return "\n".join([*lines, *_folded("Idle cost", table + notes)])


def _dangers(plan: Plan) -> Iterator[str]:
    if plan.losses:
        yield from ("> [!CAUTION]", "> Data at risk:")
        for loss in plan.losses:
            yield f"> - **{_text(loss.name)}**{' (allowed)' if plan.allows(loss) else ''}: {_text(loss.explanation)}"
        yield from (">", f"> To accept that, pass `{plan.way_through}`.", "") if plan.refused else ("",)
    if plan.clashes:
        yield from ("> [!WARNING]", "> AWS would refuse:")
        yield from (f"> - **{_text(id)}**: {_text(explanation)}" for id, explanation in plan.clashes.items())
        yield ""


def _table(heading: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> list[str]:
    return [f"| {' | '.join(map(_text, row))} |" for row in (heading, ("---",) * len(heading), *rows)]


def _folded(summary: str, lines: list[str]) -> list[str]:
    return [f"<details><summary>{_text(summary)}</summary>", "", *lines, "", "</details>", ""]


def _text(text: str) -> str:
    """Names come from the pull request, and stay text."""
    return re.sub(r"[\\`*_\[\]<>|&~$@\r\n]", lambda found: f"&#{ord(found[0])};", text)
