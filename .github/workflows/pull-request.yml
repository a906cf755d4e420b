name: Pull request

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: pull-request-${{ github.event.number }}
  cancel-in-progress: true

jobs:
  test:
    name: Test
    uses: ./.github/workflows/test.yml

  plan:
    name: Plan ${{ matrix.env }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      id-token: write # For the role that reads the deployed templates. GitHub gives a fork no such token.
    strategy:
      fail-fast: false
      matrix:
        include:
          # Written by `agentzone workflows`, down to the next mark.
          - env: "dev"
            region: us-east-1
            role: ""
          - env: "staging"
            region: us-east-1
            role: ""
          - env: "prod"
            region: us-east-1
            role: ""
          # End of the written lines.
    env:
      ZONE: ${{ matrix.env }}
      ONLINE: ${{ matrix.role != '' && github.event.pull_request.head.repo.full_name == github.repository }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 2
      - uses: ./.github/actions/setup
      - if: env.ONLINE == 'true'
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ matrix.role }}
          aws-region: ${{ matrix.region }}
      - name: Compare with what is deployed
        if: env.ONLINE == 'true'
        run: agentzone plan --env "$ZONE" --markdown | tee --append "$GITHUB_STEP_SUMMARY"
      - name: Compare with the base branch
        if: env.ONLINE != 'true'
        run: |
          git worktree add "$RUNNER_TEMP/base" HEAD^
          baseline=(--first-deploy)
          if (cd "$RUNNER_TEMP/base" && "$GITHUB_WORKSPACE/node_modules/.bin/cdk" synth --quiet --context "env=$ZONE"); then
            baseline=(--against "$RUNNER_TEMP/base/cdk.out")
          fi
          agentzone plan --env "$ZONE" "${baseline[@]}" --markdown | tee --append "$GITHUB_STEP_SUMMARY"
