"""Loading `config/agents/<id>/`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from symtable import symtable

from zonespec.agent import Agent, AgentConfig
from zonespec.bedrock_models import BedrockModel, resolve_model
from zonespec.document import Document
from zonespec.files import read_document, read_text
from zonespec.problems import Problem, suggest
from zonespec.prompt import prompt_file, read_variable_file, render_prompt
from zonespec.reading import Reading
from zonespec.teams import check_teams
from zonespec.variables import Variables

AGENT_ID = re.compile(r"(?=.{1,32}$)[a-z][a-z0-9]*([-_][a-z0-9]+)*")
NOT_FOR_THE_SERVICE = {"evals.yaml", "smoke.yaml", "knowledge"}
"""What the image leaves out of an agent's folder, so that editing one of them makes no new image."""


def load_agents(
    config_folder: Path, *, env: str, region: str, ids: Iterable[str], variables: Mapping[str, str]
) -> dict[str, Agent]:
    """The named agents alone, as the service loads them. Raises ConfigError with every problem."""
    reading = Reading()
    loaded = read_agents([config_folder / "agents" / name for name in ids], env, region, Variables(variables), reading)
    reading.raise_problems()
    return {agent.id: agent for agent, _ in loaded}


def read_agents(
    folders: list[Path], env: str, region: str, variables: Variables, reading: Reading
) -> list[tuple[Agent, Document]]:
    """The agents of one environment, but for those whose `agent.yaml` is not valid."""
    agents = [loaded for folder in folders if (loaded := _read_agent(folder, env, region, variables, reading))]
    check_teams(agents, [folder.name for folder in folders], reading)
    return agents


def _read_agent(
    folder: Path, env: str, region: str, variables: Variables, reading: Reading
) -> tuple[Agent, Document] | None:
    """The agent and its merged `agent.yaml`, or None if that file is not valid."""
    if not AGENT_ID.fullmatch(folder.name):
        reading.refuse(folder, "rename the folder: an agent's id is up to 32 lower-case letters, digits, - or _")
    document = read_document(folder / "agent.yaml", reading.problems)
    if (override_file := folder / env / "agent.yaml").exists():
        override = read_document(override_file, reading.problems)
        document = document and override and document.merged(override)
    config = reading.validate(document, AgentConfig, variables) if document else None
    prompt = prompt_file(folder, env, reading.problems)
    if document is None or config is None:
        read_text(prompt, reading.problems)
        return None

    values = _prompt_values(folder, config, document, reading.problems)
    model = _model(config, region, document, reading)
    agent = Agent(folder.name, folder, config, model, render_prompt(prompt, values, reading.problems))
    reading.problems += [*_tool_problems(agent, document), *_function_problems(agent, document)]
    reading.problems += _secret_problems(config, document)
    reading.notices += _unpinned_servers(config, document)
    return agent, document


def _prompt_values(folder: Path, config: AgentConfig, document: Document, problems: list[Problem]) -> dict[str, str]:
    values = {name: variable.value or "" for name, variable in config.prompt_variables.items()}
    for name, variable in config.prompt_variables.items():
        if not variable.file:
            continue
        file = (folder / variable.file).resolve()
        if not _is_in_the_image(file, folder.parent.resolve()):
            message = (
                f"{variable.file} is hidden, in knowledge/ or outside config/agents/, so the image lacks it; move it"
            )
            problems.append(document.problem(("prompt_variables", name), message))
        elif not file.exists():
            message = f"{variable.file} is not in the agent's folder; add it, or write {{value: ...}} for text"
            problems.append(document.problem(("prompt_variables", name), message))
        else:
            values[name] = read_variable_file(file, problems)
    return values


def _is_in_the_image(file: Path, agents_folder: Path) -> bool:
    parts = file.relative_to(agents_folder).parts if file.is_relative_to(agents_folder) else ("..",)
    return not any(part.startswith(".") for part in parts) and NOT_FOR_THE_SERVICE.isdisjoint(parts[1:2])


def _model(config: AgentConfig, region: str, document: Document, reading: Reading) -> BedrockModel:
    written, place = config.model_configuration.model_id, ("model_configuration", "model_id")
    try:
        model = resolve_model(written, region)
    except ValueError as error:
        reading.problems.append(document.problem(place, f"{written} {error}"))
        return BedrockModel(written)
    if model.id != written:
        reach = ", which may serve a call from any region" if model.profile == "global" else ""
        message = f"{written} needs an inference profile; {region} uses {model.id}{reach}"
        reading.notices.append(document.problem(place, message))
    return model


def _tool_problems(agent: Agent, document: Document) -> Iterator[Problem]:
    seen = set()
    guarded = {tool.name for tool in agent.config.tool_configuration if tool.approval}
    for index, tool in enumerate(agent.config.tool_configuration):
        place = ("tool_configuration", index, "name")
        if tool.name in seen:
            yield document.problem(place, f"two tools are named {tool.name}; remove or rename one")
        seen.add(tool.name)
        is_browser = (tool.type, tool.name) == ("strands-agents-tool", "browser")
        if is_browser and not agent.config.browser_configuration.allowed_hosts:
            yield document.problem(place, "browser may open no page; set browser_configuration.allowed_hosts")
        if not tool.approval and (bypassed := sorted(guarded.intersection(tool.uses))):
            yield document.problem(place, f"{tool.name} uses {bypassed[0]}, which needs approval; add approval: true")
    for index, entry in enumerate(agent.config.sub_agent_configuration):
        if entry.tool_name in seen:
            message = f"two tools are named {entry.tool_name}; remove or rename one"
            yield document.problem(("sub_agent_configuration", index, "name"), message)
        seen.add(entry.tool_name)


def _function_problems(agent: Agent, document: Document) -> list[Problem]:
    """Reads `tools.py` without running it, so that validating needs none of its imports."""
    tools = enumerate(agent.config.tool_configuration)
    wanted = {index: tool.name for index, tool in tools if tool.type == "self-created-tool"}
    file = agent.folder / "tools.py"
    problems: list[Problem] = []
    if not wanted or (source := read_text(file, problems)) is None:
        return problems
    try:
        defined = symtable(source, str(file), "exec").get_symbols()
    except SyntaxError as error:
        return [Problem(file, error.lineno or 0, f"is not valid Python: {error.msg}")]
    names = [symbol.get_name() for symbol in defined if symbol.is_local()]
    return [
        document.problem(("tool_configuration", index, "name"), f"tools.py has no {name}; {suggest(name, names)}")
        for index, name in wanted.items()
        if name not in names
    ]


def _secret_problems(config: AgentConfig, document: Document) -> Iterator[Problem]:
    named = [
        (("mcp_server_configuration", index), name)
        for index, server in enumerate(config.mcp_server_configuration)
        for name in (server.bearer_token_secret, *server.secret_environment.values())
    ]
    for index, entry in enumerate(config.sub_agent_configuration):
        named.append((("sub_agent_configuration", index), entry.bearer_token_secret))
    for place, name in named:
        if name and name not in config.secrets:
            yield document.problem(place, f"the secret {name} is not declared; add it under this agent's secrets")


def _unpinned_servers(config: AgentConfig, document: Document) -> Iterator[Problem]:
    for index, server in enumerate(config.mcp_server_configuration):
        if server.command == "uvx" and not any(re.search(r"(@|==)v?\d", arg) for arg in server.args):
            message = "this server is not pinned, so each image may get another version; write package@1.2.3"
            yield document.problem(("mcp_server_configuration", index, "args"), message)
