"""Every template against its committed copy. `make snapshots` updates the copies."""

import os
from pathlib import Path

import pytest

from agentzone.snapshots import snapshot_changes, snapshot_names

ROOT = Path(__file__).parents[2]
SNAPSHOTS = Path(__file__).with_name("snapshots")


@pytest.mark.parametrize("name", snapshot_names(ROOT))
def test_templates_match_their_snapshots(name):
    changes = snapshot_changes(ROOT, name, SNAPSHOTS, update=bool(os.environ.get("UPDATE_SNAPSHOTS")))
    assert not changes, f"If these changes are meant, run `make snapshots`.\n{changes}"
