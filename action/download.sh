#!/usr/bin/env bash
# When the Action is used at a release's tag, downloads that release's binary, verifies it and sets
# the step output `binary`. Without that output the next step builds from source.
set -euo pipefail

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
for file in checksums.txt "$archive"; do
  if ! curl --fail --silent --show-error --location --retry 2 --connect-timeout 20 --max-time 300 \
    --output "$file" "$GITHUB_SERVER_URL/$repository/releases/download/$tag/$file"; then
    echo "::warning::Gatepost could not download $file of $tag, and is built from source instead."
    exit 0
  fi
done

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
