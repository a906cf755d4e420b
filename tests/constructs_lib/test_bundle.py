import zipfile
from pathlib import Path

import pytest
from aws_cdk import Duration, Stage

from constructs_lib.bundle import python_code, read_folder
from constructs_lib.function import PythonFunction
from constructs_lib.protection import Protection
from tests.constructs_lib.scratch import new_stack, template_of
from zonespec import ConfigError


@pytest.fixture
def requirements(tmp_path, monkeypatch):
    """Names a package that has one wheel for Lambda and one for any other platform."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    wheels = tmp_path / "wheels"
    wheels.mkdir()
    for tag in ("cp313-cp313-manylinux_2_28_aarch64", "py3-none-any"):
        with zipfile.ZipFile(wheels / f"native-1.0-{tag}.whl", "w") as wheel:
            wheel.writestr("native.py", tag)
            wheel.writestr("native-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: native\nVersion: 1.0\n")
            wheel.writestr("native-1.0.dist-info/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
            wheel.writestr("native-1.0.dist-info/RECORD", "")
    file = tmp_path / "requirements.txt"
    file.write_text(f"--no-index\n--find-links {wheels}\nnative\n")
    return file


def bundle(files, requirements=(), **context):
    stack = new_stack(**context)
    code = python_code(stack, files, requirements)
    PythonFunction(stack, "Function", description="A", code=code, timeout=Duration.seconds(1), protection=Protection())
    key = template_of(stack).only("AWS::Lambda::Function")["Code"]["S3Key"]
    return Path(Stage.of(stack).outdir, f"asset.{key.removesuffix('.zip')}")


def test_wheels_are_for_lambda_unless_the_context_asks_for_this_machine(requirements):
    for_lambda = bundle({"handler.py": b"pass"}, [requirements])
    for_host = bundle({"handler.py": b"pass"}, [requirements], lambda_platform="host")

    assert (for_lambda / "native.py").read_text() == "cp313-cp313-manylinux_2_28_aarch64"
    assert (for_lambda / "handler.py").read_text() == "pass"
    assert for_host.name != for_lambda.name


def test_a_change_to_the_code_gives_a_new_asset_without_installing_again(requirements, tmp_path):
    first = bundle({"handler.py": b"one"}, [requirements])
    for wheel in tmp_path.glob("wheels/*"):
        wheel.unlink()
    second = bundle({"handler.py": b"two"}, [requirements])

    assert first.name != second.name
    assert (second / "native.py").exists()


def test_a_package_with_no_wheel_is_a_config_error_that_names_the_file(requirements):
    requirements.write_text("--no-index\nabsent\n")
    with pytest.raises(ConfigError, match=r"(?s)requirements\.txt: cannot be installed for Lambda.*absent"):
        bundle({}, [requirements])


def test_caches_and_hidden_files_stay_out(tmp_path):
    for name in ("handler.py", "rules/refund.py", ".env", "__pycache__/handler.pyc"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list(read_folder(tmp_path)) == ["handler.py", "rules/refund.py"]
