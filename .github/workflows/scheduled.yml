# Models and hand-made changes can break an environment with no commit. The role used here cannot deploy.
name: Scheduled checks

on:
  schedule:
    - cron: 17 5 * * 1
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: scheduled-checks

jobs:
  checks:
    name: Evals and drift in ${{ matrix.env }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    environment: ${{ matrix.environment }}
    permissions:
      contents: read
      id-token: write # For the environment's checks role.
    strategy:
      fail-fast: false
      matrix:
        include:
          # Written by `agentzone workflows`, down to the next mark.
          - env: "dev"
            environment: dev_checks
            region: us-east-1
            role: ""
          - env: "staging"
            environment: staging_checks
            region: us-east-1
            role: ""
          - env: "prod"
            environment: prod_checks
            region: us-east-1
            role: ""
          # End of the written lines.
    env:
      ZONE: ${{ matrix.env }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - if: matrix.role != ''
        uses: ./.github/actions/setup
      - id: credentials
        if: matrix.role != ''
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ matrix.role }}
          aws-region: ${{ matrix.region }}
      - name: Evaluate against the last good release
        if: steps.credentials.outcome == 'success'
        run: agentzone eval --env "$ZONE"
      - name: Look for drift
        if: ${{ !cancelled() && steps.credentials.outcome == 'success' }}
        run: agentzone status --env "$ZONE" --drift
      - name: Summarize the evals
        if: ${{ !cancelled() && hashFiles('.agentzone/evals/*/summary.md') }}
        run: cat ".agentzone/evals/$ZONE/summary.md" >> "$GITHUB_STEP_SUMMARY"
