Resources:
  FlowLogs16C1943A:
    Type: 'AWS::Logs::LogGroup'
    Properties:
      RetentionInDays: 30
      Tags: [{Key: environment, Value: local}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
    UpdateReplacePolicy: Delete
    DeletionPolicy: Delete
  NetworkVpc7FB7348F:
    Type: 'AWS::EC2::VPC'
    Properties:
      CidrBlock: 10.0.0.0/16
      EnableDnsHostnames: true
      EnableDnsSupport: true
      InstanceTenancy: default
      Tags: [{Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
  NetworkVpcPublicSubnet1Subnet36933139:
    Type: 'AWS::EC2::Subnet'
    Properties:
      AvailabilityZoneId: use1-az2
      CidrBlock: 10.0.0.0/19
      MapPublicIpOnLaunch: false
      Tags: [{Key: 'aws-cdk:subnet-name', Value: Public}, {Key: 'aws-cdk:subnet-type', Value: Public}, {Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc/PublicSubnet1}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkVpcPublicSubnet1RouteTable30235CE2:
    Type: 'AWS::EC2::RouteTable'
    Properties:
      Tags: [{Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc/PublicSubnet1}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkVpcPublicSubnet1RouteTableAssociation643926C7:
    Type: 'AWS::EC2::SubnetRouteTableAssociation'
    Properties:
      RouteTableId: {Ref: NetworkVpcPublicSubnet1RouteTable30235CE2}
      SubnetId: {Ref: NetworkVpcPublicSubnet1Subnet36933139}
  NetworkVpcPublicSubnet1DefaultRoute31EC04EC:
    Type: 'AWS::EC2::Route'
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId: {Ref: NetworkVpcIGW6BEA7B02}
      RouteTableId: {Ref: NetworkVpcPublicSubnet1RouteTable30235CE2}
    DependsOn: [NetworkVpcVPCGW8F3799B5]
  NetworkVpcPublicSubnet1EIPE0D52090:
    Type: 'AWS::EC2::EIP'
    Properties:
      Domain: vpc
      Tags: [{Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc/PublicSubnet1}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
  NetworkVpcPublicSubnet1NATGateway64781A21:
    Type: 'AWS::EC2::NatGateway'
    Properties:
      AllocationId: {'Fn::GetAtt': [NetworkVpcPublicSubnet1EIPE0D52090, AllocationId]}
      SubnetId: {Ref: NetworkVpcPublicSubnet1Subnet36933139}
      Tags: [{Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc/PublicSubnet1}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
    DependsOn: [NetworkVpcPublicSubnet1DefaultRoute31EC04EC, NetworkVpcPublicSubnet1RouteTableAssociation643926C7]
  NetworkVpcPublicSubnet2SubnetC427CCE0:
    Type: 'AWS::EC2::Subnet'
    Properties:
      AvailabilityZoneId: use1-az4
      CidrBlock: 10.0.32.0/19
      MapPublicIpOnLaunch: false
      Tags: [{Key: 'aws-cdk:subnet-name', Value: Public}, {Key: 'aws-cdk:subnet-type', Value: Public}, {Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc/PublicSubnet2}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkVpcPublicSubnet2RouteTable0FACEBB2:
    Type: 'AWS::EC2::RouteTable'
    Properties:
      Tags: [{Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc/PublicSubnet2}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkVpcPublicSubnet2RouteTableAssociationC662643B:
    Type: 'AWS::EC2::SubnetRouteTableAssociation'
    Properties:
      RouteTableId: {Ref: NetworkVpcPublicSubnet2RouteTable0FACEBB2}
      SubnetId: {Ref: NetworkVpcPublicSubnet2SubnetC427CCE0}
  NetworkVpcPublicSubnet2DefaultRoute0CF082AB:
    Type: 'AWS::EC2::Route'
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId: {Ref: NetworkVpcIGW6BEA7B02}
      RouteTableId: {Ref: NetworkVpcPublicSubnet2RouteTable0FACEBB2}
    DependsOn: [NetworkVpcVPCGW8F3799B5]
  NetworkVpcPrivateSubnet1Subnet6DD86AE6:
    Type: 'AWS::EC2::Subnet'
    Properties:
      AvailabilityZoneId: use1-az2
      CidrBlock: 10.0.96.0/19
      MapPublicIpOnLaunch: false
      Tags: [{Key: 'aws-cdk:subnet-name', Value: Private}, {Key: 'aws-cdk:subnet-type', Value: Private}, {Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc/PrivateSubnet1}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkVpcPrivateSubnet1RouteTable7D7AA3CD:
    Type: 'AWS::EC2::RouteTable'
    Properties:
      Tags: [{Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc/PrivateSubnet1}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkVpcPrivateSubnet1RouteTableAssociation327CA62F:
    Type: 'AWS::EC2::SubnetRouteTableAssociation'
    Properties:
      RouteTableId: {Ref: NetworkVpcPrivateSubnet1RouteTable7D7AA3CD}
      SubnetId: {Ref: NetworkVpcPrivateSubnet1Subnet6DD86AE6}
  NetworkVpcPrivateSubnet1DefaultRoute08635105:
    Type: 'AWS::EC2::Route'
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId: {Ref: NetworkVpcPublicSubnet1NATGateway64781A21}
      RouteTableId: {Ref: NetworkVpcPrivateSubnet1RouteTable7D7AA3CD}
  NetworkVpcPrivateSubnet2Subnet1BDBE877:
    Type: 'AWS::EC2::Subnet'
    Properties:
      AvailabilityZoneId: use1-az4
      CidrBlock: 10.0.128.0/19
      MapPublicIpOnLaunch: false
      Tags: [{Key: 'aws-cdk:subnet-name', Value: Private}, {Key: 'aws-cdk:subnet-type', Value: Private}, {Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc/PrivateSubnet2}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkVpcPrivateSubnet2RouteTableC48862D1:
    Type: 'AWS::EC2::RouteTable'
    Properties:
      Tags: [{Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc/PrivateSubnet2}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkVpcPrivateSubnet2RouteTableAssociation89A2F1E8:
    Type: 'AWS::EC2::SubnetRouteTableAssociation'
    Properties:
      RouteTableId: {Ref: NetworkVpcPrivateSubnet2RouteTableC48862D1}
      SubnetId: {Ref: NetworkVpcPrivateSubnet2Subnet1BDBE877}
  NetworkVpcPrivateSubnet2DefaultRouteA15DC6D5:
    Type: 'AWS::EC2::Route'
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId: {Ref: NetworkVpcPublicSubnet1NATGateway64781A21}
      RouteTableId: {Ref: NetworkVpcPrivateSubnet2RouteTableC48862D1}
  NetworkVpcIGW6BEA7B02:
    Type: 'AWS::EC2::InternetGateway'
    Properties:
      Tags: [{Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
  NetworkVpcVPCGW8F3799B5:
    Type: 'AWS::EC2::VPCGatewayAttachment'
    Properties:
      InternetGatewayId: {Ref: NetworkVpcIGW6BEA7B02}
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkVpcFlowLogIAMRole654CF7A1:
    Type: 'AWS::IAM::Role'
    Properties:
      AssumeRolePolicyDocument: {Statement: [{Action: 'sts:AssumeRole', Effect: Allow, Principal: {Service: vpc-flow-logs.amazonaws.com}}], Version: '2012-10-17'}
      Tags: [{Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc/FlowLog}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
  NetworkVpcFlowLogIAMRoleDefaultPolicy65C62FE2:
    Type: 'AWS::IAM::Policy'
    Properties:
      PolicyDocument: {Statement: [{Action: ['logs:CreateLogStream', 'logs:DescribeLogStreams', 'logs:PutLogEvents'], Effect: Allow, Resource: {'Fn::GetAtt': [FlowLogs16C1943A, Arn]}}], Version: '2012-10-17'}
      PolicyName: NetworkVpcFlowLogIAMRoleDefaultPolicy65C62FE2
      Roles: [{Ref: NetworkVpcFlowLogIAMRole654CF7A1}]
  NetworkVpcFlowLog9B71FB8D:
    Type: 'AWS::EC2::FlowLog'
    Properties:
      DeliverLogsPermissionArn: {'Fn::GetAtt': [NetworkVpcFlowLogIAMRole654CF7A1, Arn]}
      LogDestinationType: cloud-watch-logs
      LogGroupName: {Ref: FlowLogs16C1943A}
      ResourceId: {Ref: NetworkVpc7FB7348F}
      ResourceType: VPC
      Tags: [{Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc/FlowLog}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      TrafficType: ALL
  NetworkVpcS334FC449B:
    Type: 'AWS::EC2::VPCEndpoint'
    Properties:
      RouteTableIds: [{Ref: NetworkVpcPrivateSubnet1RouteTable7D7AA3CD}, {Ref: NetworkVpcPrivateSubnet2RouteTableC48862D1}, {Ref: NetworkVpcPublicSubnet1RouteTable30235CE2}, {Ref: NetworkVpcPublicSubnet2RouteTable0FACEBB2}]
      ServiceName: {'Fn::Join': ['', [com.amazonaws., {Ref: 'AWS::Region'}, .s3]]}
      Tags: [{Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      VpcEndpointType: Gateway
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkVpcDynamoDbCF49C09B:
    Type: 'AWS::EC2::VPCEndpoint'
    Properties:
      RouteTableIds: [{Ref: NetworkVpcPrivateSubnet1RouteTable7D7AA3CD}, {Ref: NetworkVpcPrivateSubnet2RouteTableC48862D1}, {Ref: NetworkVpcPublicSubnet1RouteTable30235CE2}, {Ref: NetworkVpcPublicSubnet2RouteTable0FACEBB2}]
      ServiceName: {'Fn::Join': ['', [com.amazonaws., {Ref: 'AWS::Region'}, .dynamodb]]}
      Tags: [{Key: environment, Value: local}, {Key: Name, Value: shop-local-network/Network/Vpc}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      VpcEndpointType: Gateway
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkService50BE61B6:
    Type: 'AWS::EC2::SecurityGroup'
    Properties:
      GroupDescription: The agent service
      SecurityGroupEgress: [{CidrIp: 0.0.0.0/0, Description: Allow all outbound traffic by default, IpProtocol: '-1'}]
      Tags: [{Key: environment, Value: local}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkServicefromshoplocalnetworkNetworkLoadBalancerF5C1AD3B80801232B5E2:
    Type: 'AWS::EC2::SecurityGroupIngress'
    Properties:
      Description: Load balancer to service
      FromPort: 8080
      GroupId: {'Fn::GetAtt': [NetworkService50BE61B6, GroupId]}
      IpProtocol: tcp
      SourceSecurityGroupId: {'Fn::GetAtt': [NetworkLoadBalancer54D16424, GroupId]}
      ToPort: 8080
  NetworkLoadBalancer54D16424:
    Type: 'AWS::EC2::SecurityGroup'
    Properties:
      GroupDescription: The load balancer
      SecurityGroupIngress: [{CidrIp: 0.0.0.0/0, Description: CloudFront, FromPort: 80, IpProtocol: tcp, ToPort: 80}]
      Tags: [{Key: environment, Value: local}, {Key: project, Value: shop}, {Key: zone, Value: shop-local}]
      VpcId: {Ref: NetworkVpc7FB7348F}
  NetworkLoadBalancertoshoplocalnetworkNetworkService3D7F9F0580808265D38C:
    Type: 'AWS::EC2::SecurityGroupEgress'
    Properties:
      Description: Load balancer to service
      DestinationSecurityGroupId: {'Fn::GetAtt': [NetworkService50BE61B6, GroupId]}
      FromPort: 8080
      GroupId: {'Fn::GetAtt': [NetworkLoadBalancer54D16424, GroupId]}
      IpProtocol: tcp
      ToPort: 8080
  PublishedVpcId:
    Type: 'AWS::SSM::Parameter'
    Properties:
      Name: /shop/local/network/vpc/id
      Tags: {environment: local, project: shop, zone: shop-local}
      Type: String
      Value: {Ref: NetworkVpc7FB7348F}
  PublishedSubnetPublic1:
    Type: 'AWS::SSM::Parameter'
    Properties:
      Name: /shop/local/network/subnet/public1
      Tags: {environment: local, project: shop, zone: shop-local}
      Type: String
      Value: {Ref: NetworkVpcPublicSubnet1Subnet36933139}
  PublishedSubnetPublic2:
    Type: 'AWS::SSM::Parameter'
    Properties:
      Name: /shop/local/network/subnet/public2
      Tags: {environment: local, project: shop, zone: shop-local}
      Type: String
      Value: {Ref: NetworkVpcPublicSubnet2SubnetC427CCE0}
  PublishedSubnetPrivate1:
    Type: 'AWS::SSM::Parameter'
    Properties:
      Name: /shop/local/network/subnet/private1
      Tags: {environment: local, project: shop, zone: shop-local}
      Type: String
      Value: {Ref: NetworkVpcPrivateSubnet1Subnet6DD86AE6}
  PublishedSubnetPrivate2:
    Type: 'AWS::SSM::Parameter'
    Properties:
      Name: /shop/local/network/subnet/private2
      Tags: {environment: local, project: shop, zone: shop-local}
      Type: String
      Value: {Ref: NetworkVpcPrivateSubnet2Subnet1BDBE877}
  PublishedSecurityGroupService:
    Type: 'AWS::SSM::Parameter'
    Properties:
      Name: /shop/local/network/security-group/service
      Tags: {environment: local, project: shop, zone: shop-local}
      Type: String
      Value: {'Fn::GetAtt': [NetworkService50BE61B6, GroupId]}
  PublishedSecurityGroupLoadBalancer:
    Type: 'AWS::SSM::Parameter'
    Properties:
      Name: /shop/local/network/security-group/load-balancer
      Tags: {environment: local, project: shop, zone: shop-local}
      Type: String
      Value: {'Fn::GetAtt': [NetworkLoadBalancer54D16424, GroupId]}
