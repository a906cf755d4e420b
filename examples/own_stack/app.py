"""`constructs_lib` in a stack of your own: a Knowledge Base over a folder, with no config/ and no `LandingZone`."""

from pathlib import Path

from aws_cdk import App, CfnOutput, Stack, Validations
from cdk_nag import AwsSolutionsChecks

from constructs_lib.buckets import AccessLogsBucket, PrivateBucket
from constructs_lib.ingestion import Ingestion
from constructs_lib.knowledge_base import KnowledgeBase
from constructs_lib.protection import Protection

app = App()
Validations.of(app).add_plugins(AwsSolutionsChecks(app))
stack = Stack(app, "handbook")

protection = Protection(retain=True, log_retention_days=90)
access_logs = AccessLogsBucket(stack, "AccessLogs", protection=protection).bucket
documents = PrivateBucket(stack, "Documents", protection=protection, access_logs=access_logs).bucket
handbook = KnowledgeBase(
    stack, "Handbook", name="handbook", documents=documents, prefix="handbook/", protection=protection
)
Ingestion(stack, "Ingestion", protection=protection).add("handbook", handbook, Path(__file__).with_name("handbook"))
CfnOutput(stack, "KnowledgeBaseId", value=handbook.id)

app.synth()
