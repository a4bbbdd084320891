#!/bin/sh
# Runs the root package's scripts. Each first sets up what a fresh clone lacks: a supported Node, and the packages.
set -eu
cd "$(dirname "$0")/.."

task=$1
shift

# npm passes its own flags, such as --dry-run and --global, down to scripts. This install must override them.
install() {
  echo "Installing packages." >&2
  npm ci "$@" --ignore-scripts --no-audit --no-fund --loglevel=error \
    --dry-run=false --json=false --global=false --location=project --prefix "$PWD" >&2
}

# For `npm pack` and an install from git. This must work on Node 20.11, and without development packages such as nx.
if [ "$task" = prepare ]; then
  if [ -n "${_PACOTE_NO_PREPARE_-}" ]; then
    # npm is setting up its clone of a git URL. It runs this script again when it packs the clone.
    exec sh tools/undo-global-link.sh
  fi
  [ -d node_modules/esbuild ] || install --omit=dev
  exec node --import ./tools/strip-types.js tools/build.ts >&2
fi

is_supported_node() {
  case $("$1" --version 2>/dev/null) in
    v22.2[2-9].* | v22.[3-9][0-9].* | v2[4-9].* | v[3-9][0-9].*) return 0 ;;
    *) return 1 ;;
  esac
}

if ! is_supported_node node; then
  if ! is_supported_node .cache/node/bin/node; then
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
  # Only these packages need their install scripts. The others would fetch or compile parts that belay does not use.
  npm rebuild --loglevel=error deno esbuild workerd >&2
  echo "$lock" >node_modules/.installed
fi

# An unchanged build comes from nx's cache with its timestamp, so a second `npm start` keeps the first one's engine.
build() {
  output=$(nx run belay:build 2>&1) || { echo "$output" >&2 && exit 1; }
}

case $task in
  # nx's targets run this first, so that those that run in parallel do not each install the packages.
  setup) ;;
  build) exec nx run belay:build ;;
  # The demo keeps only compiled code in BELAY_HOME, and this keeps that inside the clone.
  start) build && BELAY_HOME="$PWD/.cache/demo" exec node dist/belay.js demo ;;
  test)
    # This does not use nx's `test` targets, so no result ever comes from a cache.
    [ $# -gt 0 ] || export SUITE=quick
    build && exec vitest run "$@"
    ;;
  check) exec nx run-many --targets=lint,typecheck,check-imports,check-unused "$@" ;;
  exec) build && exec "$@" ;;
  exec-without-build) exec "$@" ;;
  *) echo "Unknown task: $task" >&2 && exit 2 ;;
esac
