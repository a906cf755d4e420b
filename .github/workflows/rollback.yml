name: Roll back

on:
  workflow_dispatch:
    inputs:
      env:
        description: The environment
        type: choice
        # Written by `agentzone workflows`, down to the next mark.
        options: ["dev", "staging", "prod"]
        # End of the written lines.
      to:
        description: A release's number, from `agentzone status`. Empty means the one before
        type: string

permissions:
  contents: read

env:
  # Written by `agentzone workflows`, down to the next mark.
  STAGES: |
    {
      "dev": {"region": "us-east-1", "role": ""},
      "staging": {"region": "us-east-1", "role": ""},
      "prod": {"region": "us-east-1", "role": ""}
    }
  # End of the written lines.

jobs:
  rollback:
    name: Roll back ${{ inputs.env }}
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    environment: ${{ inputs.env }}
    concurrency:
      group: deliver-${{ inputs.env }}
      cancel-in-progress: false
      queue: max
    permissions:
      contents: read
      id-token: write # For the environment's deploy role.
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - if: fromJSON(env.STAGES)[inputs.env].role != ''
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ fromJSON(env.STAGES)[inputs.env].role }}
          aws-region: ${{ fromJSON(env.STAGES)[inputs.env].region }}
          role-duration-seconds: 10800
      - name: Roll back
        run: agentzone rollback --env "$ZONE" ${NUMBER:+--to "$NUMBER"}
        env:
          ZONE: ${{ inputs.env }}
          NUMBER: ${{ inputs.to }}
