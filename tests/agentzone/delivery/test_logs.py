import time
from itertools import islice
from uuid import uuid4

import pytest

from agentzone.delivery import logs as reading
from agentzone.delivery.logs import parse_period, read_lines
from agentzone.errors import InputError


@pytest.mark.parametrize(("text", "seconds"), [("90s", 90), ("15m", 900), (" 2 H ", 7_200), ("7d", 604_800)])
def test_a_period_is_a_number_and_a_unit(text, seconds):
    assert parse_period(text) == seconds


@pytest.mark.parametrize("text", ["", "15", "-1h", "yesterday"])
def test_any_other_period_is_explained(text):
    with pytest.raises(InputError, match="such as 90s"):
        parse_period(text)


def test_following_merges_groups_and_shows_a_late_line_once(emulator, monkeypatch):
    monkeypatch.setattr(reading, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(reading, "LATE_MILLISECONDS", 600_000)
    logs, now = emulator.client("logs"), int(time.time() * 1_000)
    one, other, missing = (uuid4().hex for _ in range(3))

    def write(group, message, age):
        events = [{"timestamp": now - age, "message": message}]
        logs.put_log_events(logGroupName=group, logStreamName="stream", logEvents=events)

    for group in (one, other):
        logs.create_log_group(logGroupName=group)
        logs.create_log_stream(logGroupName=group, logStreamName="stream")
    write(one, "too old", 7_200_000)
    write(one, "second", 1_000)
    write(other, "first", 2_000)
    lines = read_lines(logs, [one, other, missing], seconds=3_600, contains=None, follow=True)

    assert list(islice(lines, 2)) == ["first", "second"]
    write(other, "late", 1_500)
    assert next(lines) == "late"
    write(one, "new\x1b[2J", 0)
    assert next(lines) == "new[2J"
