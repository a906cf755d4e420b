"""A base image's files, taken from this machine's Python, for building where no registry can be reached."""

import os
import re
import shutil
import ssl
import subprocess
import sys
import sysconfig
from pathlib import Path

# What manylinux wheels may expect of the system, and libatomic, since this base has no apt to install it.
LIBRARIES = ["dl.so.2", "gcc_s.so.1", "pthread.so.0", "rt.so.1", "stdc++.so.6", "util.so.1", "atomic.so.1"]
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


def write_base(folder):
    """Write a build context whose image has Python, a shell, and this machine's trust in its package index."""
    root = folder / "root"
    python = Path(sys.executable).resolve()
    library = Path(sysconfig.get_path("stdlib"))
    programs = [python, Path("/bin/sh"), Path(shutil.which("chmod"))]
    unused = shutil.ignore_patterns("site-packages", "test", "config-*", "idlelib", "*.opt-?.pyc")
    shutil.copytree(library, root / library.relative_to("/"), ignore=unused)
    linked = _linked([*programs, *library.glob("lib-dynload/*.so")])
    system = next(path.parent for path in linked if path.name == "libc.so.6")
    for file in {*programs, *linked, *(system / f"lib{name}" for name in LIBRARIES)}:
        _copy(file, root / file.relative_to("/"))
    _copy(ssl.get_default_verify_paths().cafile, root / CERTIFICATES[1:])
    (root / "bin/python3").symlink_to(python)
    (root / "tmp").mkdir()
    (root / "tmp").chmod(0o1777)
    indexes = {name: os.environ[name] for name in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX") if name in os.environ}
    variables = {"PATH": "/usr/bin:/bin", "SSL_CERT_FILE": CERTIFICATES, "PIP_CERT": CERTIFICATES, **indexes}
    lines = ["FROM scratch", "COPY root /", *(f"ENV {name}={value}" for name, value in variables.items())]
    (folder / "Dockerfile").write_text("\n".join(lines))


def _linked(files):
    listing = subprocess.run(["ldd", *files], capture_output=True, text=True).stdout
    return [Path(path) for path in re.findall(r"(/\S+) \(0x", listing)]


def _copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
