# One environment's turn in main.yml.
name: Release

on:
  workflow_call:
    inputs:
      env:
        type: string
        required: true
      region:
        type: string
        required: true
      role:
        description: Empty until the repository and the environment's account are filled in
        type: string
        required: true
      allow-data-loss:
        type: string

permissions:
  contents: read

env:
  ZONE: ${{ inputs.env }}

jobs:
  # A job that succeeds, because GitHub skips whatever needs a skipped one.
  skip:
    name: Skip
    if: inputs.role == ''
    runs-on: ubuntu-24.04
    steps:
      - run: echo "::notice::$ZONE was skipped. config/environments.yaml lacks its account or this repository's ids."

  release:
    name: Release
    if: inputs.role != ''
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
      - uses: actions/download-artifact@v8
        with:
          name: image
          path: ${{ runner.temp }}
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ inputs.role }}
          aws-region: ${{ inputs.region }}
          role-duration-seconds: 10800
      - name: Release
        run: agentzone release --env "$ZONE" --image "$RUNNER_TEMP/image.tar" ${LOSSES:+--allow-data-loss "$LOSSES"}
        env:
          LOSSES: ${{ inputs.allow-data-loss }}
      - name: Summarize the evals
        if: ${{ !cancelled() && hashFiles('.agentzone/evals/*/summary.md') }}
        run: cat ".agentzone/evals/$ZONE/summary.md" >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: evals-${{ inputs.env }}-${{ github.run_attempt }}
          path: .agentzone/evals/${{ inputs.env }}
          include-hidden-files: true
          if-no-files-found: ignore
