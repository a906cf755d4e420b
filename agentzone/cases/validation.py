"""Finds what is wrong with a case before it is played."""

from collections.abc import Iterator, Sequence

from agentzone.cases.case import Case
from agentzone.cases.custom_checks import find_check
from agentzone.cases.placeholders import NUMBER, names_in
from agentzone.errors import InputError
from zonespec import Agent, Zone
from zonespec.access.groups import groups_to_reach, hidden_agents
from zonespec.fields import FreeForm
from zonespec.loading.document import KeyPath
from zonespec.problems import suggest

KNOWN_BEFORE_A_TRIAL = {"run", "user_id"}

Problems = Iterator[tuple[KeyPath, str]]


def case_problems(case: Case, zone: Zone, agent: str) -> Problems:
    """Each problem's place in the case, and its cause and fix."""
    yield from (((key,), why) for key, why in case.unknown_names(zone))
    if case.is_for(zone.env):
        yield from _setup_problems(case, zone)
        yield from ((("groups",), why) for why in _group_problems(case, zone, agent))
    for number, turn in enumerate(case.conversation):
        place: KeyPath = ("turns", number) if case.turns else ()
        for index, row in enumerate(turn.row if case.is_for(zone.env) else ()):
            for why in _row_problems(row.table, row.key, zone, key_only=True):
                yield (*place, "row", index), why
        for why in (
            _attachment_problems(turn.attach, zone.agents[agent]) if turn.attach and case.is_for(zone.env) else ()
        ):
            yield (*place, "attach"), why
        for name in turn.check:
            try:
                find_check(zone.agents[agent].folder, name)
            except InputError as error:
                yield (*place, "check"), str(error)


def _group_problems(case: Case, zone: Zone, agent: str) -> Iterator[str]:
    for group in sorted(set(case.groups) - set(zone.groups)):
        yield f"there is no group {group}; {suggest(group, zone.groups)}"
    if case.groups and agent in hidden_agents(zone.agents, case.groups):
        yield f"a user in only these groups cannot use {agent}; add {' and '.join(groups_to_reach(zone.agents, agent))}"


def _attachment_problems(paths: Sequence[str], agent: Agent) -> Iterator[str]:
    if not agent.config.attachment_configuration:
        yield f"{agent.id} takes no attachments; give it an attachment_configuration"
    for path in paths:
        # A dataset may come from anywhere, and must not send the model any other file of this machine.
        if not (file := (agent.folder / path).resolve()).is_relative_to(agent.folder.resolve()):
            yield f"{path} is outside config/agents/{agent.id}/; move it there"
        elif not file.is_file():
            yield f"config/agents/{agent.id}/ has no file {path}"


def _setup_problems(case: Case, zone: Zone) -> Problems:
    for table in [*case.reset, *case.rows]:
        place = ("reset",) if table in case.reset else ("rows", table)
        if table not in zone.tables:
            yield place, _no_table(table, zone)
        elif table in zone.existing_tables:
            yield place, f"{table} is an existing table, which tests never write; add environments: [local]"
    for table, rows in case.rows.items():
        for index, row in enumerate(rows if table in zone.tables else ()):
            for why in _row_problems(table, row, zone, key_only=False):
                yield ("rows", table, index), why
            for name in sorted(names_in(row) - KNOWN_BEFORE_A_TRIAL):
                yield ("rows", table, index), f"nothing fills {{{{{name}}}}}; {suggest(name, KNOWN_BEFORE_A_TRIAL)}"


def _row_problems(name: str, row: FreeForm, zone: Zone, *, key_only: bool) -> Iterator[str]:
    if not (table := zone.tables.get(name)):
        yield _no_table(name, zone)
        return
    if missing := [key for key in table.keys if key not in row]:
        yield f"a row of {name} needs its key {' and '.join(missing)}"
    elif key_only and (others := [key for key in row if key not in table.keys]):
        yield f"{others[0]} is no key of {name}; move it to fields"
    for key, kind in table.key_types.items():
        if key not in row or names_in(value := row[key]):
            continue
        if not isinstance(value, str | int | float) or value == "":
            yield f"the key {key} of {name} needs one value"
        elif kind == "number" and not NUMBER.fullmatch(str(value)):
            yield f"the key {key} of {name} must be a number, got {value!r}"


def _no_table(name: str, zone: Zone) -> str:
    """It names no environment, so that `validate` reports it once for all."""
    return f"there is no table {name}; {suggest(name, zone.tables)}"
