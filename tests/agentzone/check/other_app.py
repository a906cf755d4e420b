"""Someone else's CDK app, of stock constructs with their defaults."""

import aws_cdk as cdk
from aws_cdk import aws_bedrockagentcore as agentcore
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kms as kms
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_logs as logs
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_secretsmanager as secretsmanager
from cdk_nag import AwsSolutionsChecks

app = cdk.App(context={"@aws-cdk/core:failSynthOnValidationErrors": False})
cdk.Validations.of(app).add_plugins(AwsSolutionsChecks(app))
stage = cdk.Stage(app, "Test")
data, agent = cdk.Stack(stage, "Data"), cdk.Stack(stage, "Agent")

key = kms.Key(data, "Key")
bucket = s3.Bucket(data, "Files")
table = dynamodb.Table(data, "Rows", partition_key=dynamodb.Attribute(name="id", type=dynamodb.AttributeType.STRING))
secret = secretsmanager.Secret(data, "Secret")
logs.LogGroup(data, "Logs", encryption_key=key)
accepted = logs.LogGroup(data, "Accepted", encryption_key=key)
cdk.Validations.of(accepted).acknowledge(cdk.Acknowledgment(id="agentzone::log-group-key", reason="Granted by hand."))

image = agentcore.AgentRuntimeArtifact.from_image_uri("123456789012.dkr.ecr.us-east-1.amazonaws.com/agent:v1")
runtime = agentcore.Runtime(agent, "Runtime", runtime_name="agent", agent_runtime_artifact=image)
memory = agentcore.Memory(agent, "Memory", memory_name="memory")
for grant in (bucket.grant_read_write, table.grant_read_write_data, secret.grant_read, memory.grant_read):
    grant(runtime)
runtime.add_to_role_policy(iam.PolicyStatement(actions=["bedrock:Converse"], resources=["*"]))

code = lambda_.Code.from_inline("def handler(event, context): pass")
tool = lambda_.Function(agent, "Tool", runtime=lambda_.Runtime.PYTHON_3_13, handler="index.handler", code=code)
nothing = agentcore.SchemaDefinition(type=agentcore.SchemaDefinitionType.OBJECT)
schema = agentcore.ToolSchema.from_inline(
    [agentcore.ToolDefinition(name="get", description="Get", input_schema=nothing)]
)
gateway = agentcore.Gateway(agent, "Gateway", gateway_name="tools")
gateway.add_lambda_target("Orders", gateway_target_name="orders", lambda_function=tool, tool_schema=schema)
cdk.Annotations.of(agent).add_error("This stack is not ready.")
app.synth()
