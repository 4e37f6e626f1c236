#!/usr/bin/env bash
# Builds gatepost from the action's own folder into the runner's temporary folder, and sets the
# step output "binary". It changes nothing that a later step can see.
set -euo pipefail

cd "$GITHUB_ACTION_PATH"
# One job may use the action twice, and at two versions.
binary="$RUNNER_TEMP/gatepost-bin-$(pwd | cksum | cut -d ' ' -f 1)/gatepost"
if [ "${RUNNER_OS:-}" = Windows ]; then binary+=.exe; fi

# choose_go prints the first Go that is new enough for go.mod: the one on PATH, then those in the
# runner's tool cache, newest first. If none is, it prints the newest, which will download another.
choose_go() {
  local needed candidate version newest='' newest_version=0
  needed=$(awk '$1 == "go" { print $2 }' go.mod | tr -d '\r')
  while IFS= read -r candidate; do
    version=$(env -u GOROOT GOTOOLCHAIN=local "$candidate" version 2>/dev/null </dev/null |
      sed -n 's/^go version [^0-9]*\([0-9.]*[0-9]\).*/\1/p') || continue
    if at_least "$version" "$needed"; then
      echo "$candidate"
      return
    elif at_least "$version" "$newest_version"; then
      newest=$candidate newest_version=$version
    fi
  done < <(
    type -P go || true
    printf '%s\n' "${RUNNER_TOOL_CACHE:-/nowhere}"/go/*/*/bin/go | sort -rV
  )
  echo "$newest"
}

at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -n 1)" = "$2" ]; }

if [ ! -x "$binary" ]; then
  go=$(choose_go)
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
