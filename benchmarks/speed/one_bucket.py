"""The least that a CDK app in Python costs."""

from aws_cdk import App, Stack, aws_s3

app = App()
aws_s3.Bucket(Stack(app, "Baseline"), "Bucket")
app.synth()
