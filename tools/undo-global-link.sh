#!/bin/sh
# Mends `npm install --global GIT_URL`. npm prepares its clone with a second `npm install`, which inherits --global. That
# one sets the half-made package aside and links the clone in its place, and the clone is soon deleted.
set -eu
modules=$npm_config_global_prefix/lib/node_modules
[ -L "$modules/belay" ] && [ "$(cd "$modules/belay" && pwd -P)" = "$(pwd -P)" ] || exit 0
rm "$modules/belay"
for aside in "$modules"/.belay-????????; do
  if [ -d "$aside" ]; then exec mv "$aside" "$modules/belay"; fi
done
mkdir "$modules/belay"
