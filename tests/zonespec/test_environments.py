import pytest

from tests.project import ENVIRONMENTS, REPOSITORY
from zonespec import ConfigError, load_zone


def set_dev(project, *lines):
    project.edit(ENVIRONMENTS, "hosts: [fargate]", "\n    ".join(["hosts: [fargate]", *lines]))


@pytest.mark.parametrize("env", ["local", "sandbox", "dev", "staging", "prod"])
def test_the_shipped_environments_load(env):
    assert {"faq", "support"} <= load_zone(REPOSITORY, env, {}).agents.keys()


@pytest.mark.parametrize("account", ["012345670123", "000000000000", "123456789012"])
def test_an_unquoted_account_id_is_read_as_typed(project, account):
    set_dev(project, f"account: {account}")
    assert project.load().environment.account == account


def test_choices_take_any_letter_case(project):
    project.edit(ENVIRONMENTS, "[fargate]", "[Fargate, RUNTIME]")
    assert project.load().environment.hosts == ["fargate", "runtime"]


def test_mappings_merge_over_defaults_and_lists_replace(project):
    project.edit(ENVIRONMENTS, "us-east-1}", "us-east-1, tags: {a: 1, b: 1}, alarm_emails: [a@example.com]}")
    set_dev(project, "tags: {b: 2}", "alarm_emails: [b@example.com]")
    environment = project.load().environment
    assert (environment.tags, environment.alarm_emails) == ({"a": "1", "b": "2"}, ["b@example.com"])


def test_a_bad_default_is_reported_once_at_its_own_line(project):
    project.edit(ENVIRONMENTS, "us-east-1", "virginia")
    project.edit(ENVIRONMENTS, "  dev:", "  qa: {hosts: [runtime]}\n  dev:")
    assert project.problems() == [
        f"{ENVIRONMENTS}:3: region must be a commercial region such as us-east-1, got 'virginia'"
    ]


def test_protected_raises_the_defaults_and_drops_the_demo_users(project):
    set_dev(project, "protected: yes", "fargate: {max_tasks: 8}")
    zone = project.load()
    environment = zone.environment
    assert (environment.waf, environment.customer_managed_key, environment.fargate.min_tasks) == (True, True, 2)
    assert zone.users == ["smoke"]


def test_weakening_a_protected_environment_takes_a_reason(project):
    set_dev(project, "protected: true", "waf: false")
    assert project.problems() == [
        f"{ENVIRONMENTS}:8: dev is protected, which means waf: true; keep that, or add a reason"
    ]
    set_dev(project, "reason: A firewall stands in front.")
    assert project.load().environment.waf is False


def test_variables_expand_with_their_defaults(project):
    set_dev(project, "account: ${ACCOUNT}", "tags: {team: '${TEAM:-agents}', raw: '$${TEAM}'}")
    environment = project.load(ACCOUNT="012345678901").environment
    assert (environment.account, environment.tags) == ("012345678901", {"team": "agents", "raw": "${TEAM}"})


def test_an_unset_variable_blocks_only_its_own_environment(project):
    project.edit(ENVIRONMENTS, "  dev:", "  prod: {hosts: [runtime], account: '${PROD}'}\n  dev:")
    assert project.load().env == "dev"
    assert project.problems("prod") == [
        f"{ENVIRONMENTS}:5: ${{PROD}} is not set; export it, or write ${{PROD:-default}}"
    ]


def test_a_credential_cannot_come_from_a_variable(project):
    set_dev(project, "tags: {key: '${SERVICE_API_KEY}'}")
    (problem,) = project.problems(SERVICE_API_KEY="hunter2")
    assert "declare it under secrets" in problem
    assert "hunter2" not in problem


def test_an_unknown_environment_gets_the_nearest_name(project):
    assert project.problems("devv") == [f"{ENVIRONMENTS}:4: there is no environment devv; did you mean dev?"]


def test_a_folder_that_is_no_project_says_so(tmp_path):
    with pytest.raises(ConfigError, match="run this in a project's top folder"):
        load_zone(tmp_path)


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ("account: 1234", "12-digit AWS account id"),
        ("agents: [helpr]", "did you mean helper?"),
        ("region: us-west-3", "list two under network.zone_ids"),
        ("network: {zone_ids: [us-east-1a, use1-az2]}", "not a zone name"),
        ("network: {zone_ids: [use1-az1, use1-az1]}", "different zones"),
        ("network: {zone_ids: [use1-az1, use1-az3]}", "CloudFront cannot reach use1-az3"),
        ("network: {nat_gateways: 3}", "a zone takes one NAT gateway"),
        ("network: {cidr: 10.0.0.0/24}", "must be /16 to /22"),
        ("fargate: {cpu: 256, memory: 4096}", "with cpu 256 use one of"),
        ("memory: {event_expiry_days: 3}", "must be 7 to 365"),
        ("memory: {record_expiry_days: 30}", "must be 31 to"),
        ("log_retention_days: 45", "must be one of 1, 3"),
        ("domain: {name: a.example.org, zone_id: Z1, zone_name: example.com}", "use a name in the zone"),
        ("callback_urls: [http://example.com/]", "https:// or http://localhost"),
    ],
)
def test_what_aws_would_refuse_is_refused_at_its_line(project, setting, advice):
    set_dev(project, setting)
    (problem,) = project.problems()
    assert problem.startswith(f"{ENVIRONMENTS}:7: ")
    assert advice in problem


@pytest.mark.parametrize("content", ["", "[]", "text", "environments:", "environments: [dev]", "defaults: 1"])
def test_a_file_of_the_wrong_shape_gets_a_message(project, content):
    project.write(ENVIRONMENTS, content)
    assert project.problems()[0].startswith(ENVIRONMENTS)
