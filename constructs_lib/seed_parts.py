"""A table's seed rows as the files that `handlers/seed.py` reads."""

import gzip
import json
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import file_digest, sha256
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from zonespec.seed import SeedFile, SeedRow

# A transaction costs two write units for each KB that a row starts, and one partition takes 1,000 units a second.
# So a part needs at most 250 of Lambda's 900 seconds, and twice that if existing rows cancel every transaction once.
PART_ROWS = 100_000
PART_BYTES = 25_000_000
LISTING = "parts.json"


@dataclass(frozen=True)
class Part:
    """Lines of `[user, item]`, compressed. It ends at `PART_ROWS` or `PART_BYTES`."""

    name: str
    content_hash: str
    """Of the lines, because gzip's bytes differ from one machine to another."""
    users: list[str]


def pack(sources: Sequence[SeedRow | SeedFile], cache: Path) -> dict[Path, Part]:
    """The parts, by file. They stay in `cache` until a source changes, since a large seed is slow to convert."""
    inputs = repr([version("agentzone"), *map(_identity, sources)])
    folder = cache / sha256(inputs.encode()).hexdigest()[:16]
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        for outdated in set(cache.glob("[!.]*")) - {folder}:
            shutil.rmtree(outdated, ignore_errors=True)
        with TemporaryDirectory(dir=cache, prefix=".") as scratch:
            draft = Path(scratch, "parts")
            _write_parts(chain.from_iterable(s.rows() if isinstance(s, SeedFile) else [s] for s in sources), draft)
            with suppress(OSError):  # A synth running beside this one got there first.
                draft.rename(folder)
    return {folder / part["name"]: Part(**part) for part in json.loads((folder / LISTING).read_bytes())}


def _identity(source: SeedRow | SeedFile) -> object:
    if isinstance(source, SeedRow):
        return source
    with source.path.open("rb") as content:
        return source, file_digest(content, "sha256").hexdigest()


def _write_parts(rows: Iterable[SeedRow], folder: Path) -> None:
    folder.mkdir()
    remaining = iter(rows)
    parts = [
        _write_part(chain([first], islice(remaining, PART_ROWS - 1)), folder / f"{number}.gz")
        for number, first in enumerate(remaining, 1)
    ]
    (folder / LISTING).write_text(json.dumps([asdict(part) for part in parts]), encoding="utf-8")


def _write_part(rows: Iterable[SeedRow], file: Path) -> Part:
    # Imported here, since only a synth whose seed has changed needs boto3.
    from boto3.dynamodb.types import TypeSerializer

    serialize, content_hash, users = TypeSerializer().serialize, sha256(), set()
    size = 0
    with gzip.open(file, "wb", compresslevel=3) as packed:
        for row in rows:
            # The function fills in the subject, which exists only once the deploy has made the user.
            item = row.item({row.user: ""} if row.user else {})
            line = json.dumps([row.user, {name: serialize(value) for name, value in item.items()}]).encode() + b"\n"
            content_hash.update(line)
            packed.write(line)
            if row.user:
                users.add(row.user)
            if (size := size + len(line)) >= PART_BYTES:
                break
    return Part(file.name, content_hash.hexdigest(), sorted(users))
