"""The keys of an agent's `smoke.yaml`: the keys of an eval case, and a few more."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from agentzone.cases.case import Case, Turn, Words
from zonespec import ConfigError, read_yaml
from zonespec.fields import FreeForm, Section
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
    for agent in zone.agents:
        path = zone.root / "config" / "agents" / agent / "smoke.yaml"
        try:
            cases = read_yaml(path, SmokeFile).cases if path.is_file() else []
        except ConfigError as error:
            problems += error.problems
        else:
            scenarios[agent] = [case for case in cases if case.is_for(zone.env)]
            problems += [Problem(path, 0, message) for case in cases for message in _unknown_names(case, zone)]
    if problems:
        raise ConfigError(problems)
    return scenarios


def _unknown_names(case: Scenario, zone: Zone) -> Iterator[str]:
    for env in {*case.only_in, *case.not_in} - zone.config.environments.keys() - {"local"}:
        yield f"{case.id} names the environment {env}; {suggest(env, zone.config.environments)}"
    for step in case.steps:
        if step.row and case.is_for(zone.env) and step.row.table not in zone.tables:
            yield f"{case.id} names the table {step.row.table}; {suggest(step.row.table, zone.tables)}"
