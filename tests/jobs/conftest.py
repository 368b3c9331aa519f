import pytest


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch, workers):
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path / "home"))


@pytest.fixture
def notebook():
    """Run cells in a namespace like a kernel's, which no other process can import."""

    def run(*cells, scope=None):
        scope = scope or {"__name__": "__main__"}
        for cell in ["import os, time, numpy as np, pandas as pd; from functools import partial", *cells]:
            exec(cell, scope)
        return scope

    return run
