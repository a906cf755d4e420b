"""Installs what agents' tools need, so that the service never downloads code.

The Dockerfile and `agentzone dev` both run `python -m service.tools.install CONFIG_FOLDER`.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import distributions
from pathlib import Path

from pydantic import ConfigDict

from zonespec import read_yaml
from zonespec.fields import Section
from zonespec.problems import ConfigError, Problem
from zonespec.tool_entries import UvxCommand

STAMP = "installed.txt"
"""Written last, with what was asked for, so that an install that was cut short is done again."""


class _Server(Section):
    model_config = ConfigDict(extra="ignore")

    command: str | None = None
    args: list[str] = []


class _AgentFile(Section):
    """An override is only part of an agent, and `${VAR}` values are unknown here, so nothing else is read."""

    model_config = ConfigDict(extra="ignore")

    mcp_server_configuration: list[_Server] = []


def packages_folder() -> Path:
    return _tools_folder() / "packages"


def server_program(command: UvxCommand) -> Path:
    program = _server_folder(command) / "bin" / command.program
    if not program.exists():
        raise FileNotFoundError(f"{command.program} is not installed; restart agentzone dev, or deploy again")
    return program


def install(config_folder: Path) -> None:
    """Install for every environment at once, since one image serves them all."""
    agents = config_folder / "agents"
    for file, command in _uvx_commands(agents):
        _install_server(file, command)
    _install_packages(sorted(agents.glob("*/requirements.txt")))


def _uvx_commands(agents: Path) -> Iterator[tuple[Path, UvxCommand]]:
    for file in sorted([*agents.glob("*/agent.yaml"), *agents.glob("*/*/agent.yaml")]):
        for server in read_yaml(file, _AgentFile).mcp_server_configuration:
            if server.command == "uvx":
                try:
                    yield file, UvxCommand.parse(server.args)
                except ValueError as error:
                    raise ConfigError([Problem(file, 0, f"mcp_server_configuration {error}")]) from error


def _install_server(file: Path, command: UvxCommand) -> None:
    folder, wanted = _server_folder(command), " ".join(command.requirements)
    if "${" in wanted:
        message = f"names the package {wanted}, but one image serves every environment; write it without ${{}}"
        raise ConfigError([Problem(file, 0, message)])
    if not _is_installed(folder, wanted):
        print(f"Installing {wanted}", flush=True)
        _uv(file, "venv", "--clear", "--python", sys.executable, str(folder))
        _uv(file, "pip", "install", "--python", str(folder), *command.requirements)
        (folder / STAMP).write_text(wanted, encoding="utf-8")
    if not (folder / "bin" / command.program).exists():
        message = f"{wanted} has no program {command.program}; write args: [--from, PACKAGE, PROGRAM]"
        raise ConfigError([Problem(file, 0, message)])


def _install_packages(files: list[Path]) -> None:
    """Agents' functions run inside the service, so their packages must agree with its versions."""
    folder = packages_folder()
    wanted = "\n".join(f"{file.parent.name} {sha256(file.read_bytes()).hexdigest()}" for file in files)
    if _is_installed(folder, wanted):
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if files:
        print(f"Installing the requirements of {', '.join(file.parent.name for file in files)}", flush=True)
        pins = folder / "constraints.txt"
        pins.write_text("\n".join(f"{each.name}=={each.version}" for each in distributions()), encoding="utf-8")
        options = ["--python", sys.executable, "--target", str(folder), "-c", str(pins)]
        options += [f"--requirements={file.resolve()}" for file in files]
        _uv(files[0] if len(files) == 1 else files[0].parents[1], "pip", "install", *options)
    (folder / STAMP).write_text(wanted, encoding="utf-8")


def _uv(source: Path, *arguments: str) -> None:
    # uv is beside this Python where agentzone is installed, and on PATH while the image is built.
    uv = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
    done = subprocess.run([uv, "--quiet", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise ConfigError([Problem(source, 0, f"its packages could not be installed:\n{done.stderr.strip()}")])


def _is_installed(folder: Path, wanted: str) -> bool:
    stamp = folder / STAMP
    return stamp.exists() and stamp.read_text(encoding="utf-8") == wanted


def _server_folder(command: UvxCommand) -> Path:
    return _tools_folder() / "servers" / sha256(" ".join(command.requirements).encode()).hexdigest()[:16]


def _tools_folder() -> Path:
    return Path(os.environ.get("AGENTZONE_TOOLS_FOLDER", ".agentzone/tools")).resolve()


if __name__ == "__main__":
    try:
        install(Path(sys.argv[1]))
    except ConfigError as error:
        sys.exit(str(error))
