# Gatepost on its own changes. docs/action.md has the same three workflows for other repositories.
name: Gatepost
on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # edited is how a new base branch shows
  merge_group:
  push:
    branches: [main]
concurrency:
  group: gatepost-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true
jobs:
  # This job runs the pull request's code, so its token can only read.
  inspect:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: ./
        id: gatepost
        with:
          publish: later
      - uses: actions/upload-artifact@v6
        with:
          name: gatepost-result
          path: ${{ steps.gatepost.outputs.result }}
          overwrite: true
  # This job comments and posts the status. Add no checkout to it.
  check:
    needs: inspect
    if: always() # a skipped job would count as passed
    runs-on: ubuntu-latest
    permissions:
      contents: write # only to resolve threads
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/download-artifact@v7
        continue-on-error: true # a missing result is INCOMPLETE
        with:
          name: gatepost-result
          path: ${{ runner.temp }}/inspect
      # Not ./, which is the pull request's code.
      - uses: gatepost/gatepost@main
        with:
          result: ${{ runner.temp }}/inspect/gatepost-result.json
          # A fork's token cannot post a status, so there the job shows the verdict.
          gate: ${{ github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name != github.repository && 'job' || 'status' }}
