"""One emulator for a whole test session. Tests share it, so each names its own resources."""

import pytest

from agentzone.local.emulator import run_emulator


@pytest.fixture(scope="session")
def emulator(tmp_path_factory):
    with run_emulator(tmp_path_factory.mktemp("emulator")) as running:
        yield running
