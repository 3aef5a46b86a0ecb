name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # one check installs from this repository
      - uses: astral-sh/setup-uv@v6
      - uses: mamba-org/setup-micromamba@v2
      - name: Let bubblewrap make namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  reference:
    name: The wheel, and a tournament's export on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - run: uv build --wheel
      - run: uv run --locked --no-dev python -m support.portable > dist/linux.jsonl
        env:
          PYTHONPATH: tests
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  author:
    needs: reference
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: python -m pip install dist/*.whl pytest pytest-timeout pytest-xdist
      - name: Share a folder
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $folder = New-Item -ItemType Directory "$env:RUNNER_TEMP\share"
          New-SmbShare -Name arena -Path $folder.FullName -FullAccess $env:USERNAME
          Add-Content $env:GITHUB_ENV 'UNC_FOLDER=\\localhost\arena'
      - run: python -m pytest -n0 -m '' --confcutdir tests/portable tests/portable
        env:
          LINUX_EXPORT: dist/linux.jsonl
