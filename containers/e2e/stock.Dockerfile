# The two base images, from a registry. tools/base-images.sh makes the same two without one.

FROM debian:bookworm-slim AS system
COPY packages.txt /tmp/
RUN apt-get update \
  && DEBIAN_FRONTEND=noninteractive xargs -a /tmp/packages.txt apt-get install --yes --no-install-recommends \
  && rm -rf /tmp/packages.txt /var/lib/apt/lists/*

# These come from npm and not from node_modules, whose binaries are for the host's system.
FROM node:24-bookworm-slim AS runtimes
ARG NPM_PACKAGES
RUN npm install --prefix /tmp/npm --ignore-scripts --no-audit --no-fund $NPM_PACKAGES \
  && mkdir -p /opt/node/bin /opt/node_modules \
  && cp /usr/local/bin/node /opt/node/bin/ \
  && cp /tmp/npm/node_modules/@deno/linux-*-glibc/deno /tmp/npm/node_modules/@cloudflare/workerd-*/bin/workerd /opt/ \
  && cp -R /tmp/npm/node_modules/@vscode /opt/node_modules/ \
  && rm -rf /tmp/npm
