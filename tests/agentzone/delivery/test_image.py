from hashlib import sha256
from uuid import uuid4

import pytest

from agentzone.delivery import image as images
from agentzone.delivery.image import build_archive, open_archive, require_builder
from agentzone.errors import AgentzoneError, InputError
from tests.agentzone.delivery.archives import write_archive


class Registry:
    """A repository of the emulator's ECR. That discards layers, so they are kept here, under ECR's rules."""

    def __init__(self, emulator):
        self.name, self.layers, self._upload = f"images-{uuid4().hex}", {}, b""
        self.ecr = emulator.client("ecr")
        self.ecr.create_repository(repositoryName=self.name, imageTagMutability="IMMUTABLE")
        self.ecr.meta.events.register("provide-client-params.ecr.UploadLayerPart", self._add_part)
        self.ecr.meta.events.register("provide-client-params.ecr.CompleteLayerUpload", self._complete)
        self.ecr.meta.events.register("after-call.ecr.BatchCheckLayerAvailability", self._tell_what_is_held)

    def client(self, _service):
        return self.ecr

    def push(self, archive):
        """Returns how many layers were sent."""
        progress = []
        with open_archive(archive) as image:
            image.push(self, self.name, progress.append)
        return len(progress)

    def _add_part(self, params, **_):
        assert params["partFirstByte"] == len(self._upload)
        self._upload += params["layerPartBlob"]
        assert params["partLastByte"] == len(self._upload) - 1

    def _complete(self, params, **_):
        assert params["layerDigests"] == [f"sha256:{sha256(self._upload).hexdigest()}"]
        self.layers[params["layerDigests"][0]], self._upload = self._upload, b""

    def _tell_what_is_held(self, parsed, **_):
        for layer in parsed["layers"]:
            layer["layerAvailability"] = "AVAILABLE" if layer["layerDigest"] in self.layers else "UNAVAILABLE"


def test_a_push_keeps_the_digest_and_sends_layers_in_parts(emulator, tmp_path, monkeypatch):
    monkeypatch.setattr(images, "PART_BYTES", 1_000)
    registry, layer = Registry(emulator), bytes(range(256)) * 10
    digest = write_archive(tmp_path / "image.tar", [layer])

    registry.push(tmp_path / "image.tar")

    [stored] = registry.ecr.batch_get_image(repositoryName=registry.name, imageIds=[{"imageDigest": digest}])["images"]
    assert f"sha256:{sha256(stored['imageManifest'].encode()).hexdigest()}" == digest
    assert layer in registry.layers.values()


def test_only_what_the_repository_lacks_is_sent(emulator, tmp_path):
    registry = Registry(emulator)
    write_archive(tmp_path / "first.tar", [b"base", b"code"])
    write_archive(tmp_path / "second.tar", [b"base", b"new code"])

    assert [registry.push(tmp_path / f"{name}.tar") for name in ("first", "first", "second")] == [3, 0, 1]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "cannot be read as a tar file"),
        (lambda path: path.write_text("FROM python"), "cannot be read as a tar file"),
        (lambda path: path.write_bytes(path.read_bytes()[:2_048]), "is not a whole OCI archive"),
        (lambda path: write_archive(path, architecture="amd64"), "is an image for linux/amd64"),
    ],
)
def test_a_wrong_archive_is_refused_with_the_fix(tmp_path, spoil, message):
    write_archive(tmp_path / "image.tar")
    spoil(tmp_path / "image.tar")

    with pytest.raises(InputError, match=f"image.tar {message}.*agentzone build"), open_archive(tmp_path / "image.tar"):
        pass


@pytest.mark.parametrize(
    ("script", "fix"),
    [
        (None, "install it from"),
        ("echo 'Cannot connect to the daemon' >&2; exit 1", "Start Docker.*Cannot connect to the daemon"),
        ("echo 'Platforms: linux/amd64'", "tonistiigi/binfmt --install arm64"),
    ],
)
def test_a_builder_that_cannot_make_arm64_gets_the_fix(docker, script, fix):
    if script:
        docker(script)

    with pytest.raises(InputError, match=fix):
        require_builder()


def test_build_asks_for_one_arm64_archive_of_the_service_and_agents(docker, project, tmp_path):
    digest = write_archive(tmp_path / "made.tar")
    docker(f"""
        [ "$2" = inspect ] && echo 'Platforms: linux/amd64, linux/arm64' && exit
        for argument; do
          case $argument in --output=type=oci,dest=*) cp {tmp_path}/made.tar "${{argument#*dest=}}";; esac
        done
        (echo "$@"; cd "$argument" && find .) > {tmp_path}/seen
    """)

    assert build_archive(project.root / "config", tmp_path / "new" / "image.tar") == digest

    seen = (tmp_path / "seen").read_text().split()
    assert {"--platform=linux/arm64", "./service/Dockerfile", "./config/agents/helper/prompt.md"} <= set(seen)


def test_a_failed_build_is_an_error(docker, project, tmp_path):
    docker('[ "$2" = inspect ] && echo linux/arm64')

    with pytest.raises(AgentzoneError, match="The build failed"):
        build_archive(project.root / "config", tmp_path / "image.tar")
