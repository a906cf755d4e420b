import pytest
from botocore.exceptions import ClientError

from constructs_lib.handlers import custom_resource

DENIED = ClientError({"Error": {"Code": "AccessDeniedException"}}, "PutItem")


@pytest.fixture
def run(cloudformation, monkeypatch):
    """Answers an event with work that raises each of `errors` in turn and then succeeds."""
    monkeypatch.setattr(custom_resource, "GRANT_WAITS_SECONDS", (0, 0))

    def run(*errors, request_type="Create"):
        remaining = list(errors)

        def apply():
            if remaining:
                raise remaining.pop(0)
            return {"Done": "yes"}

        return cloudformation(lambda event, _: custom_resource.answer(event, "id", apply), request_type, "Custom::Any")

    return run


def test_a_grant_that_has_not_arrived_yet_is_waited_for(run):
    assert run(DENIED, DENIED) == {
        "Status": "SUCCESS",
        "Data": {"Done": "yes"},
        "PhysicalResourceId": "id",
        "StackId": "stack",
        "RequestId": "request",
        "LogicalResourceId": "Resource",
    }


def test_a_grant_that_never_arrives_fails_with_the_reason(run):
    reply = run(DENIED, DENIED, DENIED)
    assert (reply["Status"], "AccessDeniedException" in reply["Reason"]) == ("FAILED", True)


def test_any_error_is_answered_within_the_size_limit(run):
    assert run(ValueError("💥" * 9_000))["Status"] == "FAILED"


def test_a_delete_answers_for_the_resource_that_was_asked_about(run):
    assert run(request_type="Delete")["PhysicalResourceId"] == "as-created"
