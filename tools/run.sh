#!/bin/sh
# The root package's scripts. Each first sets up what a fresh clone lacks: a new enough Node, and the packages.
set -eu
cd "$(dirname "$0")/.."

task=$1
shift

# npm passes flags such as --dry-run and --global down, and this install has to be real and here all the same.
install() {
  echo "Installing packages." >&2
  npm ci "$@" --ignore-scripts --no-audit --no-fund --loglevel=error \
    --dry-run=false --json=false --global=false --location=project --prefix "$PWD" >&2
}

# Builds only when the source has changed, so that a second `npm start` does not replace the first one's engine.
build() {
  if [ ! -f dist/belay.js ] || [ -n "$(find apps libs tools docs package*.json -name node_modules -prune -o -type f \
    -newer dist/belay.js -print | head -n 1)" ]; then
    node --import ./tools/strip-types.js tools/build.ts >&2
  fi
}

# For `npm pack` and an install from git. It takes any Node from 20.11, and only the packages that go in the bundles.
if [ "$task" = prepare ]; then
  if [ -n "${_PACOTE_NO_PREPARE_-}" ]; then
    # npm is setting up its clone of a git URL, and runs this once more when it packs that.
    exec sh tools/undo-global-link.sh
  fi
  [ -d node_modules/esbuild ] || install --omit=dev
  build
  exit
fi

new_enough() {
  case $("$1" --version 2>/dev/null) in
    v22.2[2-9].* | v22.[3-9][0-9].* | v2[4-9].* | v[3-9][0-9].*) return 0 ;;
    *) return 1 ;;
  esac
}

if ! new_enough node; then
  if ! new_enough .cache/node/bin/node; then
    found=$(node --version 2>/dev/null || echo none)
    if ! command -v micromamba >/dev/null; then
      echo "Working on belay needs Node 22.22, or 24 or later, and the one on PATH is $found." >&2
      echo "Get one from https://nodejs.org, or install micromamba and run this again to have it fetched." >&2
      exit 1
    fi
    echo "Fetching Node 24 into .cache/node, because the one on PATH is $found." >&2
    sh tools/conda-install.sh "$PWD/.cache/node" nodejs=24
  fi
  PATH="$PWD/.cache/node/bin:$PATH"
fi
PATH="$PWD/node_modules/.bin:$PATH"
export PATH

lock=$(cksum <package-lock.json)
if [ "$(cat node_modules/.installed 2>/dev/null)" != "$lock" ]; then
  install --include=dev
  # Only these need their install scripts. Others would fetch or compile parts that nothing here uses.
  npm rebuild --loglevel=error deno esbuild workerd >&2
  echo "$lock" >node_modules/.installed
fi

case $task in
  build) build ;;
  start) build && exec node dist/belay.js demo ;;
  test)
    [ $# -gt 0 ] || export SUITE=quick
    build && exec vitest run "$@"
    ;;
  check)
    biome ci .
    for project in tsconfig.json tsconfig.portable.json apps/relay apps/web apps/web/worker; do tsc --project "$project"; done
    ;;
  exec) build && exec "$@" ;;
  *) echo "Unknown task: $task" >&2 && exit 2 ;;
esac
