# Two stacks that break no rule. faults.yaml plants one fault at a time in them.
base:
  Resources:
    Vpc: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.0.0.0/16}}
    Internet: {Type: AWS::EC2::InternetGateway}
    Attachment: {Type: AWS::EC2::VPCGatewayAttachment, Properties: {VpcId: {Ref: Vpc}, InternetGatewayId: {Ref: Internet}}}
    Subnet: {Type: AWS::EC2::Subnet, Properties: {VpcId: {Ref: Vpc}, CidrBlock: 10.0.0.0/24, AvailabilityZoneId: use1-az1}}
    Other: {Type: AWS::EC2::Subnet, Properties: {VpcId: {Ref: Vpc}, CidrBlock: 10.0.1.0/24, AvailabilityZoneId: use1-az2}}
    Routes: {Type: AWS::EC2::RouteTable, Properties: {VpcId: {Ref: Vpc}}}
    Routing: {Type: AWS::EC2::SubnetRouteTableAssociation, Properties: {SubnetId: {Ref: Subnet}, RouteTableId: {Ref: Routes}}}
    Out:
      Type: AWS::EC2::Route
      Properties: {RouteTableId: {Ref: Routes}, DestinationCidrBlock: 0.0.0.0/0, NatGatewayId: nat-0123456789abcdef0}
    Balancer:
      Type: AWS::ElasticLoadBalancingV2::LoadBalancer
      Properties: {Scheme: internal, Subnets: [{Ref: Subnet}, {Ref: Other}]}
    Origin: {Type: AWS::CloudFront::VpcOrigin, Properties: {VpcOriginEndpointConfig: {Name: origin, Arn: {Ref: Balancer}}}}
    SubnetId: {Type: AWS::SSM::Parameter, Properties: {Name: /shop/subnet, Type: String, Value: {Ref: Subnet}}}
    Acl:
      Type: AWS::WAFv2::WebACL
      Properties:
        Scope: REGIONAL
        DefaultAction: {Allow: {}}
        VisibilityConfig: &seen {MetricName: all, CloudWatchMetricsEnabled: true, SampledRequestsEnabled: false}
        Rules:
          - Name: common
            Priority: 0
            OverrideAction: {None: {}}
            VisibilityConfig: *seen
            Statement:
              ManagedRuleGroupStatement:
                VendorName: AWS
                Name: AWSManagedRulesCommonRuleSet
                RuleActionOverrides: [{Name: SizeRestrictions_BODY, ActionToUse: {Count: {}}}]
    Key:
      Type: AWS::KMS::Key
      Properties:
        KeyPolicy:
          Version: "2012-10-17"
          Statement:
            - {Effect: Allow, Action: "kms:*", Resource: "*", Principal: {AWS: {Fn::Sub: "arn:aws:iam::${AWS::AccountId}:root"}}}
            - {Effect: Allow, Action: "kms:*", Resource: "*", Principal: {Service: logs.us-east-1.amazonaws.com}}
    Logs: {Type: AWS::Logs::LogGroup, Properties: {LogGroupName: /shop/logs, KmsKeyId: {Fn::GetAtt: [Key, Arn]}}}
    Deployer:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument:
          Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action: sts:AssumeRoleWithWebIdentity
              Principal: {Federated: "arn:aws:iam::123456789012:oidc-provider/token.actions.githubusercontent.com"}
              Condition: {StringLike: {"token.actions.githubusercontent.com:sub": "repo:acme@1/shop@2:environment:prod"}}

app:
  After: [base]
  Images: {built: {platform: linux/arm64}}
  Parameters:
    Subnet: {Type: "AWS::SSM::Parameter::Value<String>", Default: /shop/subnet}
  Resources:
    Role:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument:
          Version: "2012-10-17"
          Statement:
            - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: [bedrock-agentcore.amazonaws.com, bedrock.amazonaws.com]}}
    Grants:
      Type: AWS::IAM::Policy
      Properties:
        PolicyName: grants
        Roles: [{Ref: Role}]
        PolicyDocument:
          Version: "2012-10-17"
          Statement:
            - {Effect: Allow, Action: [ecr:GetAuthorizationToken, ecr:BatchGetImage, ecr:GetDownloadUrlForLayer], Resource: "*"}
            - {Effect: Allow, Action: lambda:InvokeFunction, Resource: {Fn::GetAtt: [Tool, Arn]}}
            - {Effect: Allow, Action: s3vectors:QueryVectors, Resource: {Fn::GetAtt: [Index, IndexArn]}}
            - {Effect: Allow, Action: s3:GetObject, Resource: {Fn::Sub: "${Documents.Arn}/*"}}
            - Effect: Allow
              Action: bedrock:InvokeModel
              Resource:
                - arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.amazon.nova-2-lite-v1:0
                - arn:aws:bedrock:*::foundation-model/amazon.nova-2-lite-v1:0
    Documents: {Type: AWS::S3::Bucket}
    Repository: {Type: AWS::ECR::Repository}
    Pool: {Type: AWS::Cognito::UserPool}
    Client: {Type: AWS::Cognito::UserPoolClient, Properties: {UserPoolId: {Ref: Pool}}}
    Group: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: agent, VpcId: vpc-0123456789abcdef0}}
    Runtime:
      Type: AWS::BedrockAgentCore::Runtime
      DependsOn: [Grants]
      Properties:
        AgentRuntimeName: shop_agent
        RoleArn: {Fn::GetAtt: [Role, Arn]}
        AgentRuntimeArtifact:
          ContainerConfiguration: {ContainerUri: "123456789012.dkr.ecr.us-east-1.amazonaws.com/assets:built"}
        NetworkConfiguration:
          NetworkMode: VPC
          NetworkModeConfig: {Subnets: [{Ref: Subnet}], SecurityGroups: [sg-0123456789abcdef0]}
        RequestHeaderConfiguration: {RequestHeaderAllowlist: [Authorization]}
        AuthorizerConfiguration:
          CustomJWTAuthorizer:
            DiscoveryUrl: {Fn::Sub: "${Pool.ProviderURL}/.well-known/openid-configuration"}
            AllowedClients: [{Ref: Client}]
    AgentLogs: {Type: AWS::Logs::LogGroup, Properties: {LogGroupName: /shop/agent}}
    Tool:
      Type: AWS::Lambda::Function
      Properties: {Role: "arn:aws:iam::123456789012:role/tool", Runtime: python3.13, Handler: index.handler, Code: {ZipFile: pass}}
    Gateway:
      Type: AWS::BedrockAgentCore::Gateway
      Properties: {Name: tools, AuthorizerType: AWS_IAM, ProtocolType: MCP, RoleArn: {Fn::GetAtt: [Role, Arn]}}
    Target:
      Type: AWS::BedrockAgentCore::GatewayTarget
      DependsOn: [Grants]
      Properties:
        Name: orders
        GatewayIdentifier: {Ref: Gateway}
        TargetConfiguration:
          Mcp:
            Lambda:
              LambdaArn: {Fn::GetAtt: [Tool, Arn]}
              ToolSchema: {InlinePayload: [{Name: get_order, Description: An order, InputSchema: {Type: object}}]}
    Policy:
      Type: AWS::BedrockAgentCore::Policy
      DependsOn: [Target]
      Properties:
        Name: read_orders
        PolicyEngineId: engine-0123456789
        Definition:
          Cedar:
            Statement:
              Fn::Sub: permit(principal, action == AgentCore::Action::"orders___get_order", resource == AgentCore::Gateway::"${Gateway.GatewayArn}");
    Api: {Type: AWS::ApiGateway::RestApi, Properties: {Name: stock}}
    Items:
      Type: AWS::ApiGateway::Resource
      Properties: {RestApiId: {Ref: Api}, ParentId: {Fn::GetAtt: [Api, RootResourceId]}, PathPart: items}
    Authorizer:
      Type: AWS::ApiGateway::Authorizer
      Properties:
        Name: users
        Type: COGNITO_USER_POOLS
        RestApiId: {Ref: Api}
        IdentitySource: method.request.header.Authorization
        ProviderARNs: [{Fn::GetAtt: [Pool, Arn]}]
    Method:
      Type: AWS::ApiGateway::Method
      Properties: {RestApiId: {Ref: Api}, ResourceId: {Ref: Items}, HttpMethod: GET, AuthorizationType: AWS_IAM}
    ApiTarget:
      Type: AWS::BedrockAgentCore::GatewayTarget
      Properties:
        Name: stock
        GatewayIdentifier: {Ref: Gateway}
        TargetConfiguration:
          Mcp:
            ApiGateway:
              RestApiId: {Ref: Api}
              Stage: live
              ApiGatewayToolConfiguration: {ToolFilters: [{FilterPath: /items, Methods: [GET]}]}
    Index:
      Type: AWS::S3Vectors::Index
      Properties:
        VectorBucketName: vectors
        DataType: float32
        Dimension: 1024
        DistanceMetric: cosine
        MetadataConfiguration: {NonFilterableMetadataKeys: [AMAZON_BEDROCK_TEXT, AMAZON_BEDROCK_METADATA]}
    Knowledge:
      Type: AWS::Bedrock::KnowledgeBase
      DependsOn: [Grants]
      Properties:
        Name: knowledge
        RoleArn: {Fn::GetAtt: [Role, Arn]}
        StorageConfiguration: {Type: S3_VECTORS, S3VectorsConfiguration: {IndexArn: {Fn::GetAtt: [Index, IndexArn]}}}
        KnowledgeBaseConfiguration:
          Type: VECTOR
          VectorKnowledgeBaseConfiguration:
            EmbeddingModelArn: arn:aws:bedrock:us-east-1::foundation-model/amazon.titan-embed-text-v2:0
    Guardrail:
      Type: AWS::Bedrock::Guardrail
      Properties:
        Name: guardrail
        BlockedInputMessaging: Sorry.
        BlockedOutputsMessaging: Sorry.
        ContentPolicyConfig: {FiltersConfig: [{Type: PROMPT_ATTACK, InputStrength: HIGH, OutputStrength: NONE}]}
