"""IAM roles: made here, or made beforehand by whoever governs the account."""

from aws_cdk import aws_iam as iam
from constructs import Construct

from zonespec.company import role_key

EXISTING_ROLES = "agentzone:roles"
"""The context that maps a role's key, such as `tool_orders`, to the name of an existing role."""


def new_role(scope: Construct, id: str, *, assumed_by: iam.IPrincipal) -> iam.IRole:
    """A role with no rights yet, unless an existing one stands in for it."""
    return existing_role(scope, id) or iam.Role(scope, id, assumed_by=assumed_by)


def existing_role(scope: Construct, id: str) -> iam.IRole | None:
    """The role that the context names for this place. What is granted to it is dropped, so it never changes."""
    names = scope.node.try_get_context(EXISTING_ROLES) or {}
    name = names.get(role_key(f"{scope.node.path}/{id}"))
    return iam.Role.from_role_name(scope, id, name, mutable=False) if name else None


def without_grants(role: iam.IRole) -> iam.IRole:
    """The role, for an L2 construct that would add rights of its own."""
    return role.without_policy_updates() if isinstance(role, iam.Role) else role


def set_boundary(scope: Construct, policy: str) -> None:
    """Bound every role under `scope`, those of CDK's own custom resources too, by a policy's name or ARN."""
    managed = iam.ManagedPolicy
    find = managed.from_managed_policy_arn if policy.startswith("arn:") else managed.from_managed_policy_name
    iam.PermissionsBoundary.of(scope).apply(find(scope, "Boundary", policy))
