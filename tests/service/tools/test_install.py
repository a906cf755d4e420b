"""Installs from a folder of wheels that the test builds, so no package index is asked."""

import sys
from zipfile import ZipFile

import pytest

from service.tools.install import install, server_program
from tests.project import AGENT
from tests.service.tools.harness import running
from zonespec import ConfigError
from zonespec.tool_entries import UvxCommand

FOLDER = "config/agents/helper"


@pytest.fixture(autouse=True)
def wheels(tmp_path, monkeypatch):
    for version in ("1.0", "2.0"):
        with ZipFile(tmp_path / f"greeter-{version}-py3-none-any.whl", "w") as wheel:
            info = f"greeter-{version}.dist-info"
            wheel.writestr("greeter.py", f"def main(): return 'greeter {version}'")
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: greeter\nVersion: {version}\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/entry_points.txt", "[console_scripts]\ngreeter = greeter:main\n")
            wheel.writestr(f"{info}/RECORD", "")
    (tmp_path / "uv.toml").write_text(f"no-index = true\noffline = true\nno-cache = true\nfind-links = ['{tmp_path}']")
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.setenv("AGENTZONE_TOOLS_FOLDER", str(tmp_path / "tools"))
    monkeypatch.setattr(sys, "path", list(sys.path))


def uvx(args):
    return f"mcp_server_configuration: [{{type_server: stdio, command: uvx, args: {args}}}]"


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["a.b-c@latest"], (("a.b-c",), "a.b-c", ())),
        (["-q", "a[cli]@1.2", "--port", "1"], (("a[cli]==1.2",), "a", ("--port", "1"))),
        (["a>=1"], (("a>=1",), "a", ())),
        (["--from", "a@2", "--with=b<3", "run"], (("a==2", "b<3"), "run", ())),
        (["--from", "git+https://example.com/a@1f", "run"], (("git+https://example.com/a@1f",), "run", ())),
    ],
)
def test_uvx_arguments_are_read_as_uvx_reads_them(args, expected):
    assert UvxCommand.parse(args) == UvxCommand(*expected)


@pytest.mark.parametrize(("args", "problem"), [("[]", "no package"), ("[--python, '3.9', a]", "option --python")])
def test_uvx_arguments_that_cannot_be_installed_are_config_errors(project, args, problem):
    project.append(AGENT, uvx(args))
    assert problem in project.problems()[0]


def test_the_servers_of_every_environment_are_installed_once(project, capsys):
    project.append(AGENT, uvx("[greeter@latest]"))
    project.write(f"{FOLDER}/prod/agent.yaml", uvx("[greeter@1.0, '${MODE}']"))
    install(project.root / "config")
    install(project.root / "config")
    assert capsys.readouterr().out == "Installing greeter\nInstalling greeter==1.0\n"
    for package, version in [("greeter@latest", "2.0"), ("greeter@1.0", "1.0")]:
        environment = server_program(UvxCommand.parse([package])).parents[1]
        assert list(environment.rglob(f"greeter-{version}.dist-info"))


@pytest.mark.parametrize(
    ("args", "problem"),
    [
        ("[greeter@9.0]", "could not be installed"),
        ("[--from, greeter, other]", "has no program other"),
        ("['greeter@${VERSION}']", "one image serves every environment"),
    ],
)
def test_a_server_that_cannot_be_installed_names_its_file(project, args, problem):
    project.append(AGENT, uvx(args))
    with pytest.raises(ConfigError, match=rf"helper/agent\.yaml: .*{problem}"):
        install(project.root / "config")


@pytest.mark.anyio
async def test_a_function_can_import_the_agents_requirements(project):
    project.append(AGENT, "tool_configuration: [{type: self-created-tool, name: greet}]")
    project.write(f"{FOLDER}/requirements.txt", b"\xef\xbb\xbfgreeter==1.0\r\n")
    project.write(f"{FOLDER}/tools.py", "import greeter, strands\ngreet = strands.tool(name='greet')(greeter.main)")
    install(project.root / "config")
    async with running(project.root) as service:
        assert await service.call("greet") == "greeter 1.0"


def test_a_requirement_at_odds_with_the_service_is_refused(project):
    project.write(f"{FOLDER}/requirements.txt", "pydantic<2")
    with pytest.raises(ConfigError, match=r"(?s)requirements\.txt: .*pydantic==2"):
        install(project.root / "config")
