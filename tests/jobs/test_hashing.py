import os
import pickle
import subprocess
import sys

import cloudpickle
import pytest

from helpers.jobs import hashing
from helpers.jobs.files import Unsure
from helpers.jobs.hashing import hash_of

KERAS = "from helpers.backend import keras\n"
# Each cell defines f. Replacing the second text by the third changes what f returns.
EDITS = {
    "a constant": ("def f(): return 1", "1", "1.0"),
    "an operator": ("def f(x): return x + 2", "+", "-"),
    "a default": ("def f(x=1, *, y=2): return x + y", "y=2", "y=3"),
    "a global": ("RATE = 1\ndef f(): return RATE", "= 1", "= 2"),
    "another function": ("def g(): return 1\ndef f(): return [g() for _ in range(2)]", "1", "2"),
    "a function that calls back": ("def g(n): return f(n - 1)\ndef f(n): return n and g(n)", "- 1", "- 2"),
    "a closure": ("def make(n): return lambda: n\nf = make(1)", "(1)", "(2)"),
    "a partial": ("f = partial(lambda x: x, x=1)", "=1", "=2"),
    "a function in a dictionary": ("g = {'a': lambda: 1}\ndef f(): return g['a']()", "1", "2"),
    "a dictionary's order": ("d = dict.fromkeys('ab')\ndef f(): return list(d)", "'ab'", "'ba'"),
    "a memoised function": ("from functools import cache\ng = cache(lambda: 1)\nf = lambda: g()", "1", "2"),
    "a decorated function": ("@np.errstate(all='ignore')\ndef f(): return 1", "1", "2"),
    "one value of an array": ("X = np.zeros(10**5); X[777] = 1\ndef f(): return X.sum()", "= 1", "= 2"),
    "an array's shape": ("X = np.zeros((2, 3))\ndef f(): return len(X)", "2, 3", "3, 2"),
    "a mask": ("X = np.ma.array([1, 2], mask=[0, 1])\ndef f(): return X.sum()", "[0, 1]", "[1, 0]"),
    "a label": ("t = pd.DataFrame({'label': ['a', 'b']})\ndef f(): return t", "'b'", "'c'"),
    "a name in a query": ("least = 1\ndef f(t): return t.query('x > @least')", "= 1", "= 2"),
    "a class's method": ("class A:\n def m(self): return 1\nclass B(A): pass\nf = B().m", "1", "2"),
    "a property": ("class A:\n p = property(lambda self: 1)\na = A()\ndef f(): return a.p", "1", "2"),
    "an object's attribute": ("class A: pass\na = A(); a.n = 1\ndef f(): return a.n", "1", "2"),
    "an estimator": ("from sklearn.svm import SVC\ns = SVC(C=1)\ndef f(): return s", "=1", "=2"),
    "a layer's call": (
        KERAS + "class L(keras.Layer):\n def call(self, x): return 2 * x\ndef f(): return L()",
        "2 *",
        "3 *",
    ),
}
# pickle refuses or alters these, so they run in the notebook's own process.
NOT_FOR_WORKERS = {"a memoised function", "a decorated function", "a mask", "a name in a query"}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_changes_the_hash_and_a_comment_or_a_journey_does_not(name, notebook):
    cell, old, new = EDITS[name]
    function = notebook(cell)["f"]
    assert hash_of(function) != hash_of(notebook(cell.replace(old, new))["f"])
    commented = "# A comment.\n\n" + cell.replace("\n", "  # another\n")
    assert hash_of(function) == hash_of(notebook("unrelated = 5", commented)["f"])
    assert name in NOT_FOR_WORKERS or hash_of(function) == hash_of(pickle.loads(cloudpickle.dumps(function)))


def test_a_docstring_counts_only_if_it_is_also_a_value(notebook):
    for cell, same in [("def f(): 'a'; return 1", True), ("def f(): 'a'; return 'a'", False)]:
        first, second = (hash_of(notebook(text)["f"]) for text in (cell, cell.replace("'a'", "'b'")))
        assert (first == second) == same


def test_a_new_process_gets_the_same_hash():
    script = """
from helpers import sound
from helpers.jobs.hashing import hash_of
words = {"a", "b", "c", "d"}
print(hash_of(lambda x: x in {"p", "q", "r"} and words and sound.rich_statistics))"""
    found = [
        subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    ]
    assert found[0] == found[1] and len(found[0].strip()) == 64


def test_a_module_counts_as_it_is_in_memory(tmp_path, monkeypatch, notebook):
    def key_after_writing(text, restart):
        (tmp_path / "mine.py").write_text(text)
        if restart:
            sys.modules.pop("mine", None)
        return hash_of(notebook("import mine\ndef f(): return mine.g()")["f"])

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    first = key_after_writing("def g(): return 1", restart=True)
    assert key_after_writing("def g(): return 22", restart=False) == first  # the old code still runs
    assert key_after_writing("def g(): return 22", restart=True) != first
    assert key_after_writing("# Why.\ndef g(): return 1  # How.", restart=True) == first


@pytest.mark.parametrize("target", ["numpy.log", "helpers.sound.scaling.min_max", "pandas.Series.sum"])
def test_a_replaced_function_counts(target, monkeypatch, notebook):
    function = notebook("from helpers import sound\nf = lambda x: (np.log, pd.Series, sound.log_scale)")["f"]
    before = hash_of(function)
    with monkeypatch.context() as patch:
        patch.setattr(target, lambda x: x)
        after = hash_of(function)
    assert before == hash_of(function) != after


def test_a_librarys_version_counts(monkeypatch, notebook):
    function = notebook(KERAS + "import seaborn\nf = lambda: (keras.Input, seaborn.lineplot)")["f"]
    before, installed = hash_of(function), hashing._version
    for library in ("keras", "tensorflow", "soxr", "seaborn"):
        monkeypatch.setattr(hashing, "_version", lambda n, new=library: ["99"] if n == new else installed(n))
        assert hash_of(function) != before, library
    monkeypatch.setattr(hashing, "_version", installed)
    assert installed("keras") == [sys.modules["keras"].__version__]
    monkeypatch.setattr(sys.modules["keras"], "__version__", "99")
    assert hash_of(function) != before


@pytest.mark.parametrize(
    "cell",
    [
        KERAS + "model = keras.Sequential()\nf = lambda: model",
        "stream = (x for x in 'ab')\nf = lambda: next(stream)",
        "f = lambda name: globals()[name]",
        "f = lambda: os.environ['RATE']",
        "def f():\n global count\n count = 1",
        "def f():\n from helpers import sound\n return sound.min_max",
    ],
)
def test_what_cannot_be_followed_is_not_guessed_at(cell, notebook):
    with pytest.raises(Unsure):
        hash_of(notebook(cell)["f"])
