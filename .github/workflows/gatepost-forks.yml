name: Gatepost for forks

on:
  workflow_run:
    workflows: [Gatepost]
    types: [completed]

permissions:
  actions: read
  contents: write # only to resolve threads
  pull-requests: write
  statuses: write

jobs:
  publish:
    if: >-
      github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled' &&
      github.event.workflow_run.head_repository.full_name != github.repository
    concurrency:
      group: gatepost-forks-${{ github.event.workflow_run.head_repository.full_name }}-${{ github.event.workflow_run.head_branch }}
    runs-on: ubuntu-latest
    steps:
      # The default branch, never the fork's code.
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Outside the workspace, so that the artifact cannot replace any file. A missing one is INCOMPLETE.
      - uses: actions/download-artifact@v7
        continue-on-error: true
        with:
          name: gatepost-result
          path: ${{ runner.temp }}/fork
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: ./
        with:
          result: ${{ runner.temp }}/fork/gatepost-result.json
          gate: status
