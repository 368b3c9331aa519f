name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  tests:  # ruff, mypy, the lock's check and every test
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run

  laptops:  # what a learner does, in a folder with a space and an accent
    runs-on: ${{ matrix.system }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest, ubuntu-latest]
        python: ["3.11", "3.14"]
    defaults:
      run:
        working-directory: José's course
    steps:
      - uses: actions/checkout@v7
        with:
          path: José's course
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python start.py doctor
      - run: python start.py download whisper-tiny
      - run: python start.py run --profile smoke --out out
      - run: python start.py train practice-speech --recipe whisper --encoder whisper-tiny --out speech.model
      - run: python start.py test tests/commands/test_updates.py tests/learn/test_storage.py tests/sound/test_decoding.py

  colab:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python start.py install
      - run: .venv/bin/python tools/colab.py
