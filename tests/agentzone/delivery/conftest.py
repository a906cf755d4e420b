import pytest


@pytest.fixture
def docker(tmp_path, monkeypatch):
    """Installs a shell script as the image builder, so that no test reaches a real one."""
    program = tmp_path / "bin" / "docker"
    program.parent.mkdir()
    monkeypatch.setenv("CDK_DOCKER", str(program))

    def install(script):
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    return install
