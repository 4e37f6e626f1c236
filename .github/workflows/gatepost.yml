# Gatepost on its own changes. docs/action.md has the same three workflows for other repositories.
name: Gatepost

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: write # only to resolve threads
  pull-requests: write
  statuses: write

concurrency:
  group: gatepost-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      # These runs get a read-only token, so gatepost-forks.yml publishes for them.
      READ_ONLY: ${{ github.event_name == 'pull_request' && (github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]') }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - id: gatepost
        uses: ./
        with:
          gate: ${{ env.READ_ONLY == 'true' && 'job' || 'status' }}
      - if: ${{ !cancelled() && env.READ_ONLY == 'true' }}
        uses: actions/upload-artifact@v6
        with:
          name: gatepost-result
          path: ${{ steps.gatepost.outputs.result }}
