from agentzone.cases.case import Case
from tests.project import AGENT


def test_a_misspelling_that_would_pass_in_silence_is_reported(project):
    project.append(AGENT, "tool_configuration: [{type: strands-agents-tool, name: http_request}]")
    never = ["http_requests", "http_request", "http_*", "a_servers_tool"]
    case = Case(id="a", prompt="Hello", only_in="devv", never_calls=never)
    assert list(case.unknown_names(project.load())) == [
        ("only_in", "there is no environment devv; did you mean dev?"),
        ("never_calls", "there is no tool http_requests; did you mean http_request?"),
    ]
