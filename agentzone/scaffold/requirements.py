"""A new project's `requirements.txt`, which names agentzone by where it was installed from.

Never by name alone: a package of that name on a public index is not this one.
"""

import json
import shutil
from importlib.metadata import distribution, version
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from agentzone.errors import InputError


def write_requirements(root: Path, source: str | None) -> None:
    url = _as_url(source) if source else _installed_from()
    local = Path(url2pathname(urlsplit(url).path)) if url.startswith("file:") else None
    if local and not local.exists():
        raise InputError(f"{local} does not exist. Pass --source with the path of agentzone's wheel, or its git URL.")
    root.mkdir(parents=True, exist_ok=True)
    if local and local.suffix == ".whl":
        # A pipeline cannot read a path on this machine, so the wheel goes into the project.
        (root / "vendor").mkdir()
        shutil.copyfile(local, root / "vendor" / local.name)
        requirement = f"./vendor/{local.name}"
    else:
        requirement = f"agentzone @ {url}"
    lines = [requirement, "", "# Pinned, because they decide what the templates hold."]
    lines += [f"{package}=={version(package)}" for package in ("aws-cdk-lib", "cdk-nag")]
    (root / "requirements.txt").write_text("\n".join([*lines, "", "pytest", "ruff", ""]), encoding="utf-8")


def _as_url(source: str) -> str:
    return source if "://" in source else Path(source).resolve().as_uri()


def _installed_from() -> str:
    """What the installer recorded (PEP 610)."""
    recorded = distribution("agentzone").read_text("direct_url.json")
    if not recorded:
        raise InputError("Cannot tell where agentzone came from. Pass --source with its wheel's path or its git URL.")
    origin = json.loads(recorded)
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return str(origin["url"])
