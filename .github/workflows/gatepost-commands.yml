name: Gatepost commands

on:
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]

permissions:
  contents: write # only to resolve threads
  pull-requests: write
  statuses: write

jobs:
  command:
    # A reply on a fork's pull request gets a read-only token, and waits for the next run.
    if: >-
      contains(github.event.comment.body, '/gatepost') && github.event.comment.user.type != 'Bot' &&
      (github.event.issue.pull_request || github.event.pull_request.head.repo.full_name == github.repository)
    # On the job, so that an ordinary comment cannot displace a command that is waiting.
    concurrency:
      group: gatepost-commands-${{ github.event.issue.number || github.event.pull_request.number }}
    runs-on: ubuntu-latest
    steps:
      - uses: gatepost/gatepost@main
        with:
          gate: status
