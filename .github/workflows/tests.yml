# Not yet run: it has only been checked with actionlint.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      CI: "" # tests that need the development albums, or another system, may skip here
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python run.py test --quick
      - name: Every everyday command, with the real backbone
        run: python run.py test tests/cli/test_everyday.py
