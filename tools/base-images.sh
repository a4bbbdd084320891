#!/bin/sh
# Makes the two images of containers/e2e/stock.Dockerfile without a registry, as root on Debian: base-images.sh TAG NODE
# The system is this machine's own release and architecture, so this machine's binaries run in it.
set -eu
cd "$(dirname "$0")/.."
tag=$1
node=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM

# mmdebstrap mounts /proc and /dev as it works. Its own mount namespace keeps it from leaving them mounted.
unshare --mount mmdebstrap --quiet --variant=apt --include="$(paste -sd, containers/e2e/packages.txt)" \
  "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$scratch/system.tar"
docker import --change 'ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' "$scratch/system.tar" \
  "belay-e2e/system:$tag"

opt=$scratch/opt
mkdir -p "$opt/node/bin" "$opt/node/lib" "$opt/node_modules"
cp "$node" "$opt/node/bin/node"
# conda's Node is a stub, which finds its libraries in ../lib.
ldd "$node" | awk '$3 ~ "^/" && $3 !~ "^(/usr)?/lib" { print $3 }' | xargs -r cp -t "$opt/node/lib"
cp node_modules/@deno/linux-*-glibc/deno node_modules/@cloudflare/workerd-*/bin/workerd "$opt"
cp -R node_modules/@vscode "$opt/node_modules"
tar -C "$scratch" --mode=a+rX -cf "$scratch/runtimes.tar" opt
docker import "$scratch/runtimes.tar" "belay-e2e/runtimes:$tag"
