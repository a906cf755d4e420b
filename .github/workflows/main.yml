# Builds the image once, then releases that digest to each environment in turn.
name: Main

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      allow-data-loss:
        description: Resources whose loss you accept, as `agentzone plan` names them, separated by commas
        type: string

permissions:
  contents: read

# Each job has a queue, so that a later push cannot overtake an earlier one and then be replaced by it.
jobs:
  test:
    name: Test
    uses: ./.github/workflows/test.yml
    concurrency:
      group: main-test
      queue: max

  build:
    name: Build the image
    needs: test
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 30
    concurrency:
      group: main-build
      queue: max
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: docker/setup-buildx-action@v4
      - run: agentzone build --out "$RUNNER_TEMP/image.tar"
      - uses: actions/upload-artifact@v7
        with:
          name: image
          path: ${{ runner.temp }}/image.tar
          compression-level: 0
          # As long as GitHub lets a job wait for its approval.
          retention-days: 30

  # Written by `agentzone workflows`, down to the next mark.
  release-dev:
    name: "dev"
    needs: build
    uses: ./.github/workflows/release.yml
    permissions:
      contents: read
      id-token: write # For the environment's deploy role.
    with:
      env: "dev"
      region: us-east-1
      role: ""
      allow-data-loss: ${{ inputs.allow-data-loss }}

  release-staging:
    name: "staging"
    needs: release-dev
    uses: ./.github/workflows/release.yml
    permissions:
      contents: read
      id-token: write # For the environment's deploy role.
    with:
      env: "staging"
      region: us-east-1
      role: ""
      allow-data-loss: ${{ inputs.allow-data-loss }}

  release-prod:
    name: "prod"
    needs: release-staging
    uses: ./.github/workflows/release.yml
    permissions:
      contents: read
      id-token: write # For the environment's deploy role.
    with:
      env: "prod"
      region: us-east-1
      role: ""
      allow-data-loss: ${{ inputs.allow-data-loss }}

  # End of the written lines.
