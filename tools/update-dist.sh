#!/bin/sh
# Copies the bundle to dist/, unless it is already there. nx deletes and restores a target's outputs on every cache hit,
# so dist/ cannot be one: an engine or a test that is running from it would lose its files for a moment.
set -eu
cd "$(dirname "$0")/.."

if ! diff -r .cache/bundle dist >/dev/null 2>&1; then
  rm -rf dist
  cp -R .cache/bundle dist
fi
