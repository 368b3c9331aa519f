"""The layout's rules, and the manual's examples."""

import ast
import graphlib
import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest

from helpers.learn import recipes

ROOT = Path(__file__).parents[1]
LAYERS = [
    "data_download",
    "helpers.backend",
    "helpers.jobs",
    "helpers.sound",
    "helpers.learn",
    "helpers.slapp",
]


def imports():
    """For each of our modules, those of ours that it imports, anywhere in the file."""
    files = [*ROOT.glob("helpers/**/*.py"), *ROOT.glob("data_download/*.py")]
    modules = {".".join(file.relative_to(ROOT).with_suffix("").parts): file for file in files}
    found = {}
    for module, file in modules.items():
        names = set()
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                base = importlib.util.resolve_name(
                    "." * node.level + (node.module or ""), module.rpartition(".")[0]
                )
                names |= {base, *(f"{base}.{alias.name}" for alias in node.names)}
        found[module] = names & modules.keys()
    return found


def test_imports_point_one_way():
    graph = imports()
    assert "helpers.learn.storage" in graph["helpers.learn.classifier"]
    graphlib.TopologicalSorter(graph).prepare()  # raises on a circle
    for number, layer in enumerate(LAYERS):
        above = (*LAYERS[number + 1 :], "helpers.show", "helpers.exercises")
        used = {name for module, names in graph.items() if module.startswith(layer) for name in names}
        assert not [name for name in used if name.startswith(above)], layer


def test_importing_the_helpers_leaves_the_process_as_it_was():
    script = """
import random, matplotlib, numpy as np
state = lambda: (random.getstate(), np.random.get_state()[1].tolist(), dict(dict.items(matplotlib.rcParams)))
import matplotlib.pyplot, keras
before = state()
from helpers import learn, show, sound
[getattr(package, name) for package in (learn, show, sound) for name in package.__all__]
assert state() == before"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(("page", "result"), [("own-audio.md", "prediction"), ("reference.md", "search")])
def test_the_manuals_python_runs(page, result, make_folder, tmp_path, monkeypatch, encode, voice):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(recipes.RECIPES, "fast", recipes.light)  # Other tests train the network.
    make_folder(tmp_path / "birds", 10, seconds=0.5)
    make_folder(tmp_path / "new", 1)
    encode(tmp_path / "clip.m4a", voice("high", 99), 22_050, "aac")
    scope = {"__name__": "__main__"}
    for block in re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8")):
        exec(block, scope)
    label = scope[result].label if result == "prediction" else scope[result].predict(["clip.m4a"])[0]
    assert label == "high"


def test_a_lessons_tensorflow_has_two_threads_on_any_number_of_cores():
    """The profile is chosen after Keras is imported, so it must still be in time."""
    script = """
import os, sys, psutil
from helpers import backend, get_profile
os.environ.pop("TF_NUM_INTEROP_THREADS", None)
os.environ.update(dict(each.split("=") for each in sys.argv[1:]))
get_profile("workshop")
backend.tf.constant(1.0) + 1
print(os.environ["TF_NUM_INTEROP_THREADS"], psutil.Process().num_threads())"""
    usual, own = (
        subprocess.check_output([sys.executable, "-c", script, *setting], text=True).split()
        for setting in ([], ["TF_NUM_INTEROP_THREADS=16"])
    )
    assert (usual[0], own[0]) == ("2", "16") and int(own[1]) >= int(usual[1]) + 14
