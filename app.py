"""The CDK app. `-c env=NAME` picks the environment, and `-c scope=account` its account's one-time stack."""

import sys

from aws_cdk import App

from stacks import AccountStack, LandingZone
from zonespec import ConfigError, load_zone

app = App()
try:
    zone = load_zone(env=app.node.try_get_context("env") or "dev")
    if app.node.try_get_context("scope") == "account":
        AccountStack(app, zone)
    else:
        LandingZone(app, zone)
except ConfigError as error:
    print(error, file=sys.stderr)
    sys.exit(2)
app.synth()
