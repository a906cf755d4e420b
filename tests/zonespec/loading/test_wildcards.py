import pytest

from agentzone.cases.case import Case
from service.tools.catalog import catalog_tool
from tests.project import AGENT
from zonespec import ConfigError, load_agents
from zonespec.rules.harness import harness_targets
from zonespec.tool_entries import CATALOG


@pytest.fixture(autouse=True)
def store(project):
    signatures = ["get_order(user, order_id: str)", "edit_order(user, order_id: str)", "edit_name(user, name: str)"]
    project.write("lambda_src/store/handler.py", "".join(f'@handler.tool\ndef {s}:\n    "Do."\n' for s in signatures))
    project.write("lambda_src/store/tools.yaml", "identity: optional")
    project.write("config/agents/helper/tools.py", "@tool\ndef tidy(room: str): ...")


def listing(project, *entries):
    """The entries start on line 4."""
    typed = [entry if "type:" in entry else f"type: gateway, name: {entry}" for entry in entries]
    project.append(AGENT, "tool_configuration:\n" + "".join(f"  - {{{entry}}}\n" for entry in typed))


@pytest.mark.parametrize("order", [1, -1])
def test_the_most_specific_entry_wins_key_by_key_in_any_order(project, order):
    entries = [
        "store___*, approval: true",
        "store___get_*, approval: false",
        "store___edit_order, grounded: [order_id]",
    ]
    listing(project, *entries[::order])
    tools = project.load().agents["helper"].config.tool_configuration
    assert sorted((tool.name, tool.approval, tool.grounded) for tool in tools) == [
        ("store___edit_name", True, []),
        ("store___edit_order", True, ["order_id"]),
        ("store___get_order", False, []),
    ]


def test_the_service_expands_them_alike_from_its_settings_alone(project):
    listing(project, "store___*", "store___edit_*, approval: true, grounded: [order_id]")
    deployed = project.load().agents["helper"]
    (project.root / "lambda_src").rename(project.root / "not_in_the_image")
    settings = {"env": "dev", "region": "us-east-1", "ids": ["helper"], "variables": {}}
    assert load_agents(project.root / "config", **settings, wildcard_tools=deployed.wildcard_tools) == {
        "helper": deployed
    }
    with pytest.raises(ConfigError, match=r"agent.yaml:4: store___\* matches no tool .* deploy again"):
        load_agents(project.root / "config", **settings)


def test_a_harness_gets_the_matches_alone(project):
    listing(project, "store___edit_*")
    project.append(AGENT, "harness: true")
    assert list(harness_targets(project.load())[0].config.tools) == ["edit_order", "edit_name"]
    project.edit(AGENT, "edit_*", "edit_*, approval: true")
    assert project.problems()[0].startswith(f"{AGENT}:4: a harness cannot pause")


@pytest.mark.parametrize(
    ("entry", "advice"),
    [
        ("store___drop_*", "the target store has no tool drop_*"),
        ("stor___*", "did you mean store?"),
        ("s*___get_order", "only a target's tools can be matched"),
        ("store___*, grounded: [name]", "two tools are named store___*"),
        ("store___edit_name, grounded: [order_id]", "order_id, which is no argument of store___edit_name"),
        ("store___edit_order, confirm: 'Edit {{ orderid }}?'", "did you mean order_id?"),
        ("store___edit_order, confirm: 'Edit {{ order_id?'", "confirm is not valid Jinja2"),
        ("store___e*, grounded: [orderid]", "did you mean order_id?"),
        ("type: self-created-tool, name: tidy, grounded: [rooms]", "did you mean room?"),
        ("type: strands-agents-tool, name: retrieve, grounded: [url]", "use one of: query"),
        ("type: self-created-tool, name: tidy, uses: [store___edit_name]", "which needs approval"),
    ],
)
def test_a_wrong_entry_is_refused_at_its_own_line(project, entry, advice):
    listing(project, "store___*, approval: true", entry)
    (problem,) = project.problems()
    assert problem.startswith(f"{AGENT}:5: ")
    assert advice in problem


def test_the_catalogs_arguments_are_those_that_the_service_takes():
    assert {
        name: tuple(catalog_tool(name).tool_spec["inputSchema"]["json"]["properties"]) for name in CATALOG
    } == CATALOG


def test_a_tool_that_a_wildcard_matches_keeps_its_groups(project):
    listing(project, "store___*")
    project.write("lambda_src/store/tools.yaml", "tools: {edit_name: {groups: [staff]}}")
    zone = project.load()
    groups = {name: tool.groups for name, tool in zone.targets["store"].config.tools.items()}
    assert groups == {"get_order": [], "edit_order": [], "edit_name": ["staff"]}
    assert list(zone.groups) == ["staff"]


def test_a_case_that_misspells_a_matched_tool_in_never_calls_is_refused(project):
    listing(project, "store___*")
    case = Case(id="a", prompt="Hi", never_calls=["store___edit_orders", "store___edit_name", "store___get_*"])
    assert list(case.unknown_names(project.load())) == [
        ("never_calls", "there is no tool store___edit_orders; did you mean store___edit_order?")
    ]
