name: Gatepost
on:
  pull_request:
  merge_group:
permissions:
  contents: read
  pull-requests: write
  statuses: write
concurrency:
  group: gatepost-${{ github.event.pull_request.number || github.ref }}
jobs:
  gatepost:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: gatepost/gatepost@main
