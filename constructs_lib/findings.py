"""Accepting a cdk-nag finding on one resource, with the reason."""

from aws_cdk import Acknowledgment, Validations
from constructs import IConstruct

from constructs_lib.protection import cloudformation_of


def acknowledge(resource: IConstruct, rule: str, reason: str) -> None:
    """Accept a rule such as `AwsSolutions-S1` for this resource alone, not for its children."""
    Validations.of(cloudformation_of(resource)).acknowledge(Acknowledgment(id=rule, reason=reason))
