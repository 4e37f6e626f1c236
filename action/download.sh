#!/usr/bin/env bash
# Sets the step output `binary`: to the one that the variable GATEPOST_BINARY names or, when the
# Action is used at a release's tag, to that release's, downloaded and verified. Without that output
# the next step builds from source.
set -euo pipefail

if [ -n "${GATEPOST_BINARY:-}" ]; then
  if ! installed=$(type -P -- "$GATEPOST_BINARY"); then
    echo "::error::GATEPOST_BINARY names no program on this runner: give it the path of gatepost, or unset it."
    exit 2
  fi
  echo "binary=$installed" >>"$GITHUB_OUTPUT"
  exit 0
fi

repository=${ACTION_REPOSITORY:-} tag=${ACTION_REF:-}
[[ $tag =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] || exit 0
# In a local or nested action those two may name another action. The runner keeps each action in
# a folder OWNER/REPOSITORY/REF, which settles it.
here=${GITHUB_ACTION_PATH//\\//}
[[ ${here%/} == */"$repository/$tag" ]] || exit 0

format=tar.gz binary=gatepost
case ${RUNNER_OS:-} in
  Linux) os=linux ;;
  macOS) os=darwin ;;
  Windows) os=windows format=zip binary=gatepost.exe ;;
  *) exit 0 ;;
esac
case ${RUNNER_ARCH:-} in
  X64) arch=amd64 ;;
  ARM64) arch=arm64 ;;
  *) exit 0 ;;
esac

archive=gatepost_${tag#v}_${os}_$arch.$format
dir=$(mktemp -d "${RUNNER_TEMP//\\//}/gatepost-release.XXXXXX")
cd "$dir"

# download URL gets the checksums and the archive from a repository's release, or sets `missing`.
download() {
  local type
  for missing in checksums.txt "$archive"; do
    type=$(curl --fail --silent --show-error --location --retry 2 --connect-timeout 20 --max-time 300 \
      --write-out '%{content_type}' --output "$missing" "$1/releases/download/$tag/$missing") || return 1
    # A server in private mode answers with its sign-in page.
    [[ $type != text/html* ]] || return 1
  done
}

# An Enterprise Server's copy of the Action comes without the release's files, so they are looked for
# at Gatepost's own home next. The copy's name will not do there, where anyone may hold it.
download_from_home() {
  local public=${GATEPOST_PUBLIC_SERVER_URL:-https://github.com}
  [ "$GITHUB_SERVER_URL" != "$public" ] && download "$public/gatepost/gatepost"
}

if ! download "$GITHUB_SERVER_URL/$repository" && ! download_from_home; then
  echo "::warning::Gatepost could not download $missing of $tag, and is built from source instead."
  exit 0
fi

want=$(awk -v name="$archive" '$2 == name { print $1 }' checksums.txt)
if command -v sha256sum >/dev/null; then got=$(sha256sum <"$archive"); else got=$(shasum -a 256 <"$archive"); fi
if [ "${got%% *}" != "$want" ]; then
  echo "::error::$archive does not match checksums.txt of $tag, so it was not run. Run the job again, or use the Action at a commit to build it from source."
  exit 2
fi

case $format in
  zip) unzip -q "$archive" "$binary" ;;
  *) tar -xzf "$archive" "$binary" ;;
esac
echo "binary=$dir/$binary" >>"$GITHUB_OUTPUT"
