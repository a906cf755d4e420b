"""The CDK app. `-c env=NAME` picks the environment, and `-c scope=account` its account's one-time stack."""

import sys

from aws_cdk import App

import agentzone

app = App()
try:
    zone = agentzone.load_zone(env=app.node.try_get_context("env") or "dev")
    if app.node.try_get_context("scope") == "account":
        agentzone.AccountStack(app, zone)
    else:
        agentzone.LandingZone(app, zone)
except agentzone.ConfigError as error:
    print(error, file=sys.stderr)
    sys.exit(2)
app.synth()
