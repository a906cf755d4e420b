"""The `github` key of `config/environments.yaml`, and the roles that the repository's workflows assume."""

from typing import Annotated, Literal

from pydantic import Field

from zonespec.fields import LowerCase, Section, Text, matching

PLACEHOLDER_IDS = (1, 2)
SESSION_HOURS = 3
"""How long a job keeps its role: enough for a first deploy, its evaluation and a rollback."""

Duty = Literal["deploy", "checks"]
"""`deploy` releases and rolls back. `checks` evaluates and looks for drift, and so can do without an approval."""


DUTIES: tuple[Duty, ...] = ("deploy", "checks")


class GitHub(Section):
    """The repository whose workflows may deploy."""

    repository: Annotated[str, matching(r"[A-Za-z0-9-]+/[\w.-]+", "owner/name")]
    """As `owner/name`, in GitHub's own letter case."""
    owner_id: int = Field(gt=0)
    """The owner's numeric id."""
    repository_id: int = Field(gt=0)
    """The repository's numeric id."""
    environments: list[Text] = ["dev", "staging", "prod"]
    """The environments that a push to main is released to, in order."""
    subject_format: LowerCase[Literal["ids", "names"]] = "ids"
    """What the repository's OIDC tokens carry. `names` is the older form, without the numeric ids."""

    @property
    def is_placeholder(self) -> bool:
        return self.owner_id == PLACEHOLDER_IDS[0] or self.repository_id == PLACEHOLDER_IDS[1]

    def subject(self, context: str) -> str:
        """The `sub` claim of a job, for a context such as `environment:prod` or `pull_request`."""
        if self.subject_format == "names":
            return f"repo:{self.repository}:{context}"
        owner, name = self.repository.split("/")
        return f"repo:{owner}@{self.owner_id}/{name}@{self.repository_id}:{context}"


def github_environment(env: str, duty: Duty) -> str:
    """The GitHub environment that a job must run in to get the role."""
    # An underscore cannot be part of an environment's own name.
    return env if duty == "deploy" else f"{env}_{duty}"


def role_name(project: str, env: str, duty: Duty) -> str:
    return f"{project}-{env}-{duty}"


def pull_request_role_name(project: str) -> str:
    return f"{project}-pull-request"
