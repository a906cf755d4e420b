import pytest

from agentzone.delivery.deploy import deploy, deploy_account
from agentzone.delivery.destroy import open_for_destroying
from agentzone.delivery.preflight import refuse_placeholders, require_bootstrap, require_pipeline_roles
from agentzone.delivery.release import release
from agentzone.errors import InputError
from tests.pipeline import fill_in
from tests.project import ENVIRONMENTS, copy_shipped
from zonespec import ConfigError


@pytest.fixture
def shipped(tmp_path):
    return copy_shipped(tmp_path)


def lines_named(project, error):
    lines = (project.root / ENVIRONMENTS).read_text().splitlines()
    return [lines[problem.line - 1].split(":")[0].strip() for problem in error.problems]


def test_each_placeholder_is_refused_at_its_line_before_any_call(shipped):
    with pytest.raises(ConfigError) as refused:
        deploy(shipped.load("prod"))

    assert lines_named(shipped, refused.value) == ["github", "account", "domain"]
    assert all("is a placeholder; put in your" in problem.message for problem in refused.value.problems)


@pytest.mark.parametrize("env", ["sandbox", "dev"])
def test_an_environment_with_no_account_needs_no_repository(shipped, env):
    assert refuse_placeholders(shipped.load(env)) is None


def test_real_values_pass(shipped):
    assert refuse_placeholders(fill_in(shipped).load("prod")) is None


def test_the_account_stack_needs_an_account(shipped):
    with pytest.raises(ConfigError, match="dev has no account, which its roles need"):
        deploy_account(shipped.load("dev"))


def test_a_missing_bootstrap_gets_its_command(shipped, emulator):
    with pytest.raises(InputError, match="npx cdk bootstrap aws://000000000000/us-east-1"):
        require_bootstrap(emulator, shipped.load("dev"))


def test_missing_pipeline_roles_get_their_command(shipped, emulator):
    with pytest.raises(InputError, match="agentzone deploy --env staging --scope account"):
        require_pipeline_roles(emulator, fill_in(shipped).load("staging"))


def test_a_release_that_could_not_sign_in_is_refused_before_it_deploys(project):
    issuer = "    issuer: {url: 'https://login.example.com', audiences: [agents]}\n"
    project.edit(ENVIRONMENTS, "[fargate]\n", f"[fargate]\n{issuer}")

    with pytest.raises(ConfigError, match=r"environments.yaml:7: smoke tests and evals cannot sign in"):
        release(project.load())


def test_a_protected_environment_is_not_destroyed(shipped):
    with pytest.raises(InputError, match=r"environments.yaml:\d+: prod is protected"):
        open_for_destroying(fill_in(shipped).load("prod"))
