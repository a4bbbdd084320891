#!/bin/sh
# Installs a package of conda-forge in a folder, in place of whatever is there: conda-install.sh FOLDER PACKAGE
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)/.cache/mamba

rm -rf "$1"
mkdir -p "$root"
# micromamba keeps downloads and a list of its folders under HOME. Its settings, such as a mirror, are still the user's.
for settings in .condarc .mambarc; do
  if [ -f "$HOME/$settings" ]; then ln -sf "$HOME/$settings" "$root/$settings"; fi
done
HOME=$root exec micromamba create --yes --quiet --root-prefix "$root" --prefix "$1" \
  --override-channels --channel conda-forge "$2" >&2
