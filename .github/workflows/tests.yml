name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-file: environment.yml
          # Snapshots and the docs' output blocks are compared only under this release.
          create-args: cuda-version=13.0
          cache-environment: true
      - name: Build, and run the tests that need no GPU
        shell: bash -el {0}
        run: ./run.sh test
