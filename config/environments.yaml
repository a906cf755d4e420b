project: shop
default_agent: support

# The repository, the accounts and the domain are placeholders: put in your own before you deploy with them.
github: {repository: acme/agents, owner_id: 1, repository_id: 2}

defaults:
  region: us-east-1

environments:
  local:  # `agentzone dev`: the same stacks, on an emulator
    hosts: [fargate]
    evaluation: {judge: none, trials: 1}

  sandbox:  # no VPC, so next to nothing while idle
    hosts: [runtime]
    dashboard: false

  dev:
    hosts: [fargate, runtime]

  staging:
    hosts: [fargate]
    account: "222222222222"

  prod:
    hosts: [fargate]
    account: "333333333333"
    protected: true
    domain: {name: agents.example.com, zone_id: Z0000000000000, zone_name: example.com}
    log_retention_days: 365
    alarm_emails: [oncall@example.com]
    monthly_budget_usd: 500
