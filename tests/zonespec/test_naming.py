import re

from hypothesis import given
from hypothesis import strategies as st

from zonespec.memory import namespace_path, user_key
from zonespec.naming import Names

words = st.from_regex(r"[a-z][a-z0-9]{0,7}(-[a-z0-9]{1,7}){0,2}", fullmatch=True)


@given(project=words, env=words, agent=words)
def test_names_fit_the_whole_pattern_of_their_resource_type(project, env, agent):
    names = Names(project, env)
    assert re.fullmatch(r"[a-zA-Z][a-zA-Z0-9_]{0,47}", names.underscored(agent))
    assert re.fullmatch(r"([0-9a-zA-Z]-?){1,48}", names.hyphenated(agent.replace("-", "_")))
    assert len(names.hyphenated(agent)) <= 48


def test_long_names_that_differ_only_at_the_end_stay_apart():
    names = Names("a-very-long-project-name", "long-environment")
    assert names.underscored("interpreter", "one") != names.underscored("interpreter", "two")


@given(subject=st.text())
def test_any_subject_becomes_an_actor_id_that_cannot_nest(subject):
    assert re.fullmatch(r"[0-9a-f]{40}", user_key("https://issuer", subject))


def test_one_users_namespace_is_no_prefix_of_anothers():
    assert not namespace_path("summaries", "u12").startswith(namespace_path("summaries", "u1"))
