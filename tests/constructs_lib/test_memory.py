from constructs_lib.memory import Memory
from constructs_lib.protection import Protection
from tests.constructs_lib.scratch import new_stack, template_of


def build(*strategies):
    stack = new_stack()
    Memory(
        stack,
        "Memory",
        name="shop",
        strategies=strategies,
        event_expiry_days=7,
        record_expiry_days=31,
        protection=Protection(),
    )
    return template_of(stack)["Resources"]["Memory"]


def test_records_expire_and_live_in_their_users_own_namespace():
    memory = build("facts", "preferences", "summaries")["Properties"]
    strategies = {kind: each for entry in memory["MemoryStrategies"] for kind, each in entry.items()}

    assert {kind: each["NamespaceTemplates"] for kind, each in strategies.items()} == {
        "SemanticMemoryStrategy": ["/actors/{actorId}/facts/"],
        "UserPreferenceMemoryStrategy": ["/actors/{actorId}/preferences/"],
        "SummaryMemoryStrategy": ["/actors/{actorId}/summaries/{sessionId}/"],
    }
    assert [each["RecordExpirySpecification"] for each in strategies.values()] == [{"RecordExpiryDurationDays": 31}] * 3


def test_by_default_it_survives_replacement_and_deletion():
    memory = build()

    assert memory["Properties"] == {"Name": "shop", "EventExpiryDuration": 7}
    assert (memory["UpdateReplacePolicy"], memory["DeletionPolicy"]) == ("Retain", "RetainExceptOnCreate")
