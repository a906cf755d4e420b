Resources:
  TransactionSearchPolicy480069A0:
    Type: 'AWS::Logs::ResourcePolicy'
    Properties:
      PolicyDocument: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"xray.amazonaws.com"},"Action":"logs:PutLogEvents","Resource":["arn:aws:logs:us-east-1:333333333333:log-group:aws/spans:*","arn:aws:logs:us-east-1:333333333333:log-group:/aws/application-signals/data:*"],"Condition":{"StringEquals":{"aws:SourceAccount":"333333333333"},"ArnLike":{"aws:SourceArn":"arn:aws:xray:us-east-1:333333333333:*"}}}]}'
      PolicyName: shop-account-transaction-search
  TransactionSearchSettingAAF467B1:
    Type: 'AWS::XRay::TransactionSearchConfig'
    Properties:
      IndexingPercentage: 1
    DependsOn: [TransactionSearchPolicy480069A0]
  GitHubProviderE571E8F1:
    Type: 'AWS::IAM::OIDCProvider'
    Properties:
      ClientIdList: [sts.amazonaws.com]
      Url: 'https://token.actions.githubusercontent.com'
    UpdateReplacePolicy: Retain
    DeletionPolicy: RetainExceptOnCreate
  GitHubshoppullrequest2331895D:
    Type: 'AWS::IAM::Role'
    Properties:
      AssumeRolePolicyDocument: {Statement: [{Action: 'sts:AssumeRoleWithWebIdentity', Condition: {StringEquals: {'token.actions.githubusercontent.com:aud': sts.amazonaws.com, 'token.actions.githubusercontent.com:sub': 'repo:acme@1/agents@2:pull_request'}}, Effect: Allow, Principal: {Federated: {Ref: GitHubProviderE571E8F1}}}], Version: '2012-10-17'}
      MaxSessionDuration: 3600
      RoleName: shop-pull-request
  GitHubshoppullrequestDefaultPolicy57A16A92:
    Type: 'AWS::IAM::Policy'
    Properties:
      PolicyDocument: {Statement: [{Action: ['cloudformation:DescribeStacks', 'cloudformation:GetTemplate'], Effect: Allow, Resource: ['arn:aws:cloudformation:us-east-1:333333333333:stack/shop-prod-compute/*', 'arn:aws:cloudformation:us-east-1:333333333333:stack/shop-prod-data/*', 'arn:aws:cloudformation:us-east-1:333333333333:stack/shop-prod-network/*', 'arn:aws:cloudformation:us-east-1:333333333333:stack/shop-prod-tools/*']}], Version: '2012-10-17'}
      PolicyName: GitHubshoppullrequestDefaultPolicy57A16A92
      Roles: [{Ref: GitHubshoppullrequest2331895D}]
  GitHubshopproddeployCDE596EA:
    Type: 'AWS::IAM::Role'
    Properties:
      AssumeRolePolicyDocument: {Statement: [{Action: 'sts:AssumeRoleWithWebIdentity', Condition: {StringEquals: {'token.actions.githubusercontent.com:aud': sts.amazonaws.com, 'token.actions.githubusercontent.com:sub': 'repo:acme@1/agents@2:environment:prod'}}, Effect: Allow, Principal: {Federated: {Ref: GitHubProviderE571E8F1}}}], Version: '2012-10-17'}
      MaxSessionDuration: 10800
      RoleName: shop-prod-deploy
  GitHubshopproddeployDefaultPolicy7AE3BDF9:
    Type: 'AWS::IAM::Policy'
    Properties:
      PolicyDocument: {Statement: [{Action: 'sts:AssumeRole', Effect: Allow, Resource: ['arn:aws:iam::333333333333:role/cdk-hnb659fds-deploy-role-333333333333-us-east-1', 'arn:aws:iam::333333333333:role/cdk-hnb659fds-file-publishing-role-333333333333-us-east-1', 'arn:aws:iam::333333333333:role/cdk-hnb659fds-image-publishing-role-333333333333-us-east-1']}, {Action: 'ssm:GetParameter', Effect: Allow, Resource: 'arn:aws:ssm:us-east-1:333333333333:parameter/cdk-bootstrap/hnb659fds/version'}, {Action: 'iam:GetRole', Effect: Allow, Resource: {'Fn::GetAtt': [GitHubshopproddeployCDE596EA, Arn]}}, {Action: ['cloudformation:DescribeStacks', 'cloudformation:GetTemplate', 'cloudformation:UpdateTerminationProtection'], Effect: Allow, Resource: ['arn:aws:cloudformation:us-east-1:333333333333:stack/shop-prod-compute/*', 'arn:aws:cloudformation:us-east-1:333333333333:stack/shop-prod-data/*', 'arn:aws:cloudformation:us-east-1:333333333333:stack/shop-prod-network/*', 'arn:aws:cloudformation:us-east-1:333333333333:stack/shop-prod-tools/*']}], Version: '2012-10-17'}
      PolicyName: GitHubshopproddeployDefaultPolicy7AE3BDF9
      Roles: [{Ref: GitHubshopproddeployCDE596EA}]
  GitHubshopprodchecksDA1AB149:
    Type: 'AWS::IAM::Role'
    Properties:
      AssumeRolePolicyDocument: {Statement: [{Action: 'sts:AssumeRoleWithWebIdentity', Condition: {StringEquals: {'token.actions.githubusercontent.com:aud': sts.amazonaws.com, 'token.actions.githubusercontent.com:sub': 'repo:acme@1/agents@2:environment:prod_checks'}}, Effect: Allow, Principal: {Federated: {Ref: GitHubProviderE571E8F1}}}], Version: '2012-10-17'}
      MaxSessionDuration: 10800
      RoleName: shop-prod-checks
  GitHubshopprodchecksDefaultPolicyF22C7D6F:
    Type: 'AWS::IAM::Policy'
    Properties:
      PolicyDocument: {Statement: [{Action: ['cloudformation:DescribeStackResourceDrifts', 'cloudformation:DescribeStacks', 'cloudformation:DetectStackDrift', 'cloudformation:DetectStackResourceDrift'], Effect: Allow, Resource: ['arn:aws:cloudformation:us-east-1:333333333333:stack/shop-prod-compute/*', 'arn:aws:cloudformation:us-east-1:333333333333:stack/shop-prod-data/*', 'arn:aws:cloudformation:us-east-1:333333333333:stack/shop-prod-network/*', 'arn:aws:cloudformation:us-east-1:333333333333:stack/shop-prod-tools/*']}, {Action: ['cloudformation:BatchDescribeTypeConfigurations', 'cloudformation:DescribeStackDriftDetectionStatus'], Effect: Allow, Resource: '*'}], Version: '2012-10-17'}
      PolicyName: GitHubshopprodchecksDefaultPolicyF22C7D6F
      Roles: [{Ref: GitHubshopprodchecksDA1AB149}]
