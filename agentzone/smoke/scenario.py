"""The keys of an agent's `smoke.yaml`: the keys of an eval case, and a few more."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from agentzone.cases.case import Case, Turn, Words
from zonespec import ConfigError
from zonespec.document import KeyPath
from zonespec.fields import FreeForm, Section
from zonespec.files import read_document
from zonespec.problems import Problem, suggest
from zonespec.users import UserName
from zonespec.zone import Zone


class Row(Section):
    """A table row that must exist after the turn. `{{name}}` is a field of one of the turn's tool results."""

    table: Words
    """A table that an agent or a target declares."""
    key: FreeForm = Field(min_length=1)
    fields: FreeForm = {}
    """Other attributes and their values."""


class Step(Turn):
    row: Row | None = None
    user: UserName | None = None
    """Who speaks, if not the scenario's user."""


class Scenario(Case, Step):
    user: UserName = "smoke"
    turns: Sequence[Step] = ()

    @property
    def steps(self) -> Sequence[Step]:
        return self.turns or [self]


class SmokeFile(Section):
    cases: list[Scenario]


def load_scenarios(zone: Zone) -> dict[str, list[Scenario]]:
    """The environment's scenarios, by agent. Raises `ConfigError` with the problems of every file."""
    scenarios: dict[str, list[Scenario]] = {}
    problems: list[Problem] = []
    for name, agent in zone.agents.items():
        path = agent.folder / "smoke.yaml"
        # Any smoke.y*ml counts, so that a misnamed file is reported instead of leaving its agent untested.
        document = read_document(path, problems) if any(agent.folder.glob("[Ss]moke.y*")) else None
        if document and (file := document.validate(SmokeFile, problems)):
            scenarios[name] = [case for case in file.cases if case.is_for(zone.env)]
            for number, case in enumerate(file.cases):
                problems += [document.problem(("cases", number, *key), why) for key, why in _unknown_names(case, zone)]
    if problems:
        raise ConfigError(problems)
    return scenarios


def _unknown_names(case: Scenario, zone: Zone) -> Iterator[tuple[KeyPath, str]]:
    yield from (((key,), why) for key, why in case.unknown_names(zone))
    for number, step in enumerate(case.steps):
        if step.row and case.is_for(zone.env) and (table := step.row.table) not in zone.tables:
            key_path: KeyPath = ("turns", number, "row") if case.turns else ("row",)
            yield key_path, f"{zone.env} has no table {table}; {suggest(table, zone.tables)}"
