name: Systems

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      UV_PYTHON: "3.12"
    steps:
      - uses: actions/checkout@v6
      - uses: astral-sh/setup-uv@v7
      - name: Try the installed product
        run: uv run --no-editable --no-dev tests/smoke.py
      # The test suite needs Unix, and some of it needs Linux's tools.
      - name: Run the quick tests
        if: runner.os == 'macOS'
        run: uv run --all-extras pytest -n auto @tests/quick.txt
      - name: Run every test
        if: runner.os == 'Linux'
        run: uv run --all-extras pytest -n auto
