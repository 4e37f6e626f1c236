name: Gatepost
on: pull_request
permissions:
  contents: write # only to resolve threads; read is enough for the rest
  pull-requests: write
  statuses: write
concurrency:
  group: gatepost-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: gatepost/gatepost@main
