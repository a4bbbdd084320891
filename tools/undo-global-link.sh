#!/bin/sh
# Fixes `npm install --global GIT_URL`. npm prepares its clone with a second `npm install`, which inherits --global.
# That install renames the half-installed package, and links the clone in its place. npm then deletes the clone.
set -eu
modules=$npm_config_global_prefix/lib/node_modules
[ -L "$modules/belay" ] && [ "$(cd "$modules/belay" && pwd -P)" = "$(pwd -P)" ] || exit 0
rm "$modules/belay"
for renamed in "$modules"/.belay-????????; do
  if [ -d "$renamed" ]; then exec mv "$renamed" "$modules/belay"; fi
done
mkdir "$modules/belay"
