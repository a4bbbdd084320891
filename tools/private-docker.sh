#!/bin/sh
# Runs a private Docker daemon until stdin closes, as root on Debian: private-docker.sh SOCKET
# Its network, mounts and processes are in anonymous namespaces, so the kernel removes them all when it exits, and the
# machine's interfaces and firewall are never touched. Its containers cannot reach any outside network.
set -eu
socket=$1
cache=${BELAY_E2E_CACHE:-/var/cache/belay-e2e}
PATH=$PATH:/usr/sbin:/sbin

if [ "${2-}" != inside ]; then
  mkdir -p "$cache"
  exec 9>"$cache/lock"
  flock --nonblock 9 || { echo "Waiting for another run to finish with $cache." >&2 && flock 9; }
  exec unshare --net --mount --pid --mount-proc --kill-child sh "$0" "$socket" inside
fi

ip link set lo up
# This also hides a system containerd, whose containers would be outside these namespaces.
mount -t tmpfs tmpfs /run
echo '{}' >/run/daemon.json
dockerd --config-file /run/daemon.json --data-root "$cache/docker" --host "unix://$socket" --shutdown-timeout 1 \
  >"$cache/dockerd.log" 2>&1 &
daemon=$!
# A background job's stdin is /dev/null unless it is redirected.
exec 3<&0
{ cat <&3 >/dev/null && kill "$daemon"; } &
wait "$daemon" || { tail -n 5 "$cache/dockerd.log" >&2 && exit 1; }
