#!/bin/sh
# Installs whatever the container scenarios need and this Debian machine lacks.
set -eu
PATH=$PATH:/usr/sbin:/sbin

missing=
for need in dockerd:docker.io iptables:iptables ip:iproute2 mmdebstrap:mmdebstrap docker-compose:docker-compose; do
  command -v "${need%:*}" >/dev/null || missing="$missing ${need#*:}"
done

install() {
  echo "Installing $*." >&2
  apt-get update -qq
  # SYSTEMD_OFFLINE keeps the package from starting the system's own daemon, which would rewrite the firewall.
  DEBIAN_FRONTEND=noninteractive SYSTEMD_OFFLINE=1 apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# shellcheck disable=SC2086
[ -z "$missing" ] || install $missing
# From Debian 13 the client is a package of its own.
command -v docker >/dev/null || install docker-cli
