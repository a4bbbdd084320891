# Runs .ci/run, which is the whole of CI, on the runner's own Docker engine.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # The install checks try Node 20 and 22.19 too.
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: echo "BELAY_NODE_20=$(command -v node)" >> "$GITHUB_ENV"
      - uses: actions/setup-node@v5
        with:
          node-version: "22.19"
      - run: echo "BELAY_NODE_22=$(command -v node)" >> "$GITHUB_ENV"
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: bash .ci/run
      - name: Keep the screens and logs of failed scenarios
        if: failure()
        uses: actions/upload-artifact@v5
        with:
          name: e2e-failures
          path: .cache/e2e/failures
          include-hidden-files: true
          if-no-files-found: ignore
