#!/usr/bin/env bash
# Builds gatepost from the action's own folder into the runner's temporary folder, and sets the
# step output "binary". It changes nothing that a later step can see.
set -euo pipefail

cd "$GITHUB_ACTION_PATH"
# One job may use the action twice, and at two versions.
binary="$RUNNER_TEMP/gatepost-bin-$(pwd | cksum | cut -d ' ' -f 1)/gatepost"
if [ "${RUNNER_OS:-}" = Windows ]; then binary+=.exe; fi

if [ ! -x "$binary" ]; then
  go=$(command -v go || true)
  if [ -z "$go" ]; then
    # Hosted runners keep Go in their tool cache even where it is not on PATH.
    for cached in "${RUNNER_TOOL_CACHE:-}"/go/*/*/bin/go; do
      if [ -x "$cached" ]; then go=$cached; fi
    done
  fi
  if [ -z "$go" ]; then
    echo "::error::Gatepost is built from source here, which needs Go 1.21 or later: add actions/setup-go before this step."
    exit 2
  fi
  # The job's Go settings are for the job's code. Any Go since 1.21 fetches the version that go.mod asks for.
  env -u GOOS -u GOARCH -u GOEXPERIMENT -u GOROOT \
    GOFLAGS=-buildvcs=false GO111MODULE=on GOWORK=off GOTOOLCHAIN=auto CGO_ENABLED=0 \
    "$go" build -o "$binary" ./cmd/gatepost
fi
echo "binary=$binary" >>"$GITHUB_OUTPUT"
