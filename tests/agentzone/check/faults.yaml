# For each rule, edits to sound.yaml that trip it, and edits that come close and do not.
# A key is a path from a stack or from a resource, in which Properties goes unsaid. Null removes what is there.
runtime-name:
  fault: {app/Runtime/AgentRuntimeName: shop-agent}
  near: {app/Runtime/AgentRuntimeName: {Fn::Sub: "agent_${Client}"}}
authorization-header:
  fault: {app/Runtime/RequestHeaderConfiguration: null}
  near: {app/Runtime/RequestHeaderConfiguration: null, app/Runtime/AuthorizerConfiguration: null}
cognito-audience:
  fault: {app/Runtime/AuthorizerConfiguration/CustomJWTAuthorizer/AllowedAudience: [{Ref: Client}]}
  near: {app/Runtime/AuthorizerConfiguration/CustomJWTAuthorizer/AllowedAudience: ["https://api.example.com"]}
runtime-log-group:
  fault: {app/AgentLogs/LogGroupName: {Fn::Sub: "/aws/bedrock-agentcore/runtimes/${Runtime.AgentRuntimeId}-DEFAULT"}}
  near: {app/AgentLogs/LogGroupName: {Fn::Sub: "/aws/vendedlogs/bedrock-agentcore/${Runtime.AgentRuntimeId}-DEFAULT"}}
image-architecture:
  fault: {app/Images/built/platform: linux/amd64}
  near: {app/Images/built/platform: linux/arm64/v8}
image-platform-unset:
  fault: {app/Images/built/platform: null}
  near: {app/Images/unused: {}}
empty-repository:
  fault: &own {app/Runtime/AgentRuntimeArtifact/ContainerConfiguration/ContainerUri: {Fn::Sub: "${Repository.RepositoryUri}:v1"}}
  near:
    <<: *own
    app/Resources/Build: {Type: Custom::Build, Properties: {ServiceToken: {Fn::GetAtt: [Tool, Arn]}}}
    app/Resources/Runtime/DependsOn: [Grants, Build]
moving-tag:
  fault: {app/Runtime/AgentRuntimeArtifact/ContainerConfiguration/ContainerUri: "123456789012.dkr.ecr.us-east-1.amazonaws.com/agent:latest"}
  near: {app/Runtime/AgentRuntimeArtifact/ContainerConfiguration/ContainerUri: "123456789012.dkr.ecr.us-east-1.amazonaws.com/latest:v1"}
runtime-zone:
  fault: {base/Subnet/AvailabilityZoneId: use1-az6}
  near: {base/Other/AvailabilityZoneId: use1-az6}
runtime-zone-by-name:
  fault: {base/Subnet/AvailabilityZoneId: null, base/Subnet/AvailabilityZone: {Fn::Select: [0, {Fn::GetAZs: ""}]}}
  near: {base/Other/AvailabilityZoneId: null, base/Other/AvailabilityZone: {Fn::Select: [0, {Fn::GetAZs: ""}]}}
runtime-network-teardown:
  fault: &grouped {app/Runtime/NetworkConfiguration/NetworkModeConfig/SecurityGroups: [{Fn::GetAtt: [Group, GroupId]}]}
  near: {<<: *grouped, app/Resources/Group/DeletionPolicy: Retain}
image-unreachable:
  fault: &public {base/Out/NatGatewayId: null, base/Out/GatewayId: {Ref: Internet}}
  near:
    <<: *public
    base/Resources/Api: {Type: AWS::EC2::VPCEndpoint, Properties: {VpcId: {Ref: Vpc}, ServiceName: com.amazonaws.us-east-1.ecr.api}}
    base/Resources/Dkr: {Type: AWS::EC2::VPCEndpoint, Properties: {VpcId: {Ref: Vpc}, ServiceName: com.amazonaws.us-east-1.ecr.dkr}}
    base/Resources/S3: {Type: AWS::EC2::VPCEndpoint, Properties: {VpcId: {Ref: Vpc}, ServiceName: com.amazonaws.us-east-1.s3}}
vpc-origin:
  fault: {base/Resources/Attachment: null}
  near: {base/Resources/Attachment: null, base/Origin/VpcOriginEndpointConfig/Arn: {Fn::ImportValue: elsewhere}}
waf-body-size:
  fault: &strict {base/Acl/Rules/0/Statement/ManagedRuleGroupStatement/RuleActionOverrides: null}
  near: {<<: *strict, base/Acl/Rules/0/OverrideAction: {Count: {}}}
tool-name-length:
  fault: {app/Target/Name: ordersordersordersordersordersordersordersordersorder}
  near: {app/Target/Name: ordersordersordersordersordersordersordersordersorde}
tool-name-hyphen:
  fault: {app/Target/Name: my-orders}
  near: {app/Gateway/Name: my-tools}
api-target-authorizer:
  fault: &cognito {app/Method/AuthorizationType: COGNITO_USER_POOLS, app/Method/AuthorizerId: {Ref: Authorizer}}
  near: {<<: *cognito, app/Items/PathPart: accounts}
policy-tool:
  fault: {app/Resources/Policy/DependsOn: null}
  near: {app/Resources/Policy/DependsOn: [ApiTarget], app/Resources/ApiTarget/DependsOn: [Target]}
vector-metadata:
  fault: &filterable {app/Index/MetadataConfiguration: null}
  near: {<<: *filterable, app/Resources/Knowledge: null}
vector-dimension:
  fault: {app/Index/Dimension: 512}
  near:
    app/Index/Dimension: 512
    app/Knowledge/KnowledgeBaseConfiguration/VectorKnowledgeBaseConfiguration/EmbeddingModelConfiguration:
      BedrockEmbeddingModelConfiguration: {Dimensions: "512"}
guardrail-tier:
  fault: &standard {app/Guardrail/ContentPolicyConfig/ContentFiltersTierConfig: {TierName: STANDARD}}
  near:
    <<: *standard
    app/Guardrail/CrossRegionConfig: {GuardrailProfileArn: "arn:aws:bedrock:us-east-1:123456789012:guardrail-profile/us.guardrail.v1:0"}
prompt-attack-output:
  fault: {app/Guardrail/ContentPolicyConfig/FiltersConfig/0/OutputStrength: HIGH}
  near: {app/Guardrail/ContentPolicyConfig/FiltersConfig/0: {Type: HATE, InputStrength: HIGH, OutputStrength: HIGH}}
inference-profile:
  fault: {app/Grants/PolicyDocument/Statement/4/Resource/1: {Fn::Sub: "arn:aws:bedrock:${AWS::Region}::foundation-model/amazon.nova-2-lite-v1:0"}}
  near: {app/Grants/PolicyDocument/Statement/4/Resource/1: "arn:aws:bedrock:us-*::foundation-model/amazon.*"}
missing-grant:
  fault: &bare {app/Grants/PolicyDocument/Statement/1: null}
  near:
    <<: *bare
    app/Resources/MayInvoke:
      Type: AWS::Lambda::Permission
      Properties: {Action: lambda:InvokeFunction, FunctionName: {Ref: Tool}, Principal: {Fn::GetAtt: [Role, Arn]}}
    app/Resources/Target/DependsOn: [MayInvoke]
late-grant:
  fault: {app/Resources/Target/DependsOn: null}
  near: {app/Resources/Target/DependsOn: null, app/Resources/Gateway/DependsOn: [Grants]}
role-trust:
  fault: {app/Role/AssumeRolePolicyDocument/Statement/0/Principal/Service: bedrock.amazonaws.com}
  near: {app/Role/AssumeRolePolicyDocument/Statement/0/Principal/Service: {Fn::ImportValue: principal}}
action-resource:
  fault: {app/Grants/PolicyDocument/Statement/3/Resource: {Fn::GetAtt: [Documents, Arn]}}
  near: {app/Grants/PolicyDocument/Statement/3/Resource: {Fn::Sub: "${Documents.Arn}*"}}
inline-policy-size:
  fault: {app/Resources/One: LARGE_POLICY, app/Resources/Two: LARGE_POLICY, app/Two/PolicyName: two}
  near: {app/Resources/One: LARGE_POLICY, app/Resources/Two: LARGE_POLICY, app/Resources/Two/Type: AWS::IAM::ManagedPolicy}
log-group-key:
  fault: {base/Key/KeyPolicy/Statement/1: null}
  near: {base/Key/KeyPolicy/Statement/1/Principal/Service: {Fn::Sub: "logs.${AWS::Region}.${AWS::URLSuffix}"}}
github-subject:
  fault: {"base/Deployer/AssumeRolePolicyDocument/Statement/0/Condition/StringLike/token.actions.githubusercontent.com:sub": "repo:acme/shop:*"}
  near:
    "base/Deployer/AssumeRolePolicyDocument/Statement/0/Condition/StringLike/token.actions.githubusercontent.com:sub":
      ["repo:acme/shop:*", "repo:acme@1/shop@2:*"]
parameter-order:
  fault: {app/After: null}
  near: {app/After: null, app/Parameters/Subnet/Default: /company/subnet}
name-taken:
  fault: {app/AgentLogs/LogGroupName: /shop/logs}
  near: {app/Guardrail/Name: knowledge}
retained-name:
  fault: {base/Resources/Logs/DeletionPolicy: Retain, base/Resources/Logs/UpdateReplacePolicy: Retain}
  near: {base/Resources/Logs/DeletionPolicy: RetainExceptOnCreate, base/Resources/Logs/UpdateReplacePolicy: Retain}
