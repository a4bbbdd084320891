#!/bin/sh
# Installs a conda-forge package in a folder, replacing the folder's contents: conda-install.sh FOLDER PACKAGE
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)/.cache/mamba

rm -rf "$1"
mkdir -p "$root"
# micromamba writes under HOME, so it gets a HOME in .cache, with links to the user's settings, such as a mirror.
for settings in .condarc .mambarc; do
  if [ -f "$HOME/$settings" ]; then ln -sf "$HOME/$settings" "$root/$settings"; fi
done
HOME=$root exec micromamba create --yes --quiet --root-prefix "$root" --prefix "$1" \
  --override-channels --channel conda-forge "$2" >&2
