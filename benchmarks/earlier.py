"""Time prediction on SAVEE's clips of about 4 s, with this code and with an earlier commit's, by turns.

python benchmarks/earlier.py COMMIT
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import data_download

ROOT = Path(__file__).parents[1]
CLIPS = data_download.home() / "data/savee"
TIME_THE_CALLS = """
import sys, time, helpers
classifier, paths = helpers.load(sys.argv[1]), sys.argv[2:]
classifier.predict(paths[0])
for work in (lambda: [classifier.predict(path) for path in paths], lambda: classifier.predict_all(paths)):
    started = time.perf_counter()
    work()
    print(1000 * (time.perf_counter() - started) / len(paths))
"""


def python(code: Path, *arguments: object) -> str:
    """Run Python on the helpers that are in this folder."""
    settings, command = os.environ | {"PYTHONPATH": str(code)}, [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=code, env=settings, capture_output=True, text=True, check=True).stdout


def timings(code: Path, model: Path, paths: list[str]) -> dict[str, float]:
    alone, together = map(float, python(code, "-c", TIME_THE_CALLS, model, *paths).split())
    started = time.perf_counter()
    python(code, "-m", "helpers.cli", "predict", model, paths[0])
    seconds = time.perf_counter() - started
    return {"predict, ms a clip": alone, "predict_all, ms a clip": together, "one file's command, s": seconds}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        clone, commit = Path(folder, "clone"), sys.argv[1]
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
        rivals = {f"fast at {commit}": (clone, "fast"), "fast": (ROOT, "fast"), "light": (ROOT, "light")}
        for name, (code, recipe) in rivals.items():
            python(code, "-m", "helpers.cli", "train", CLIPS, "--recipe", recipe, "--out", Path(folder, name))
        clips, rows = list(data_download.load(CLIPS)["path"]), []
        for _ in range(3):
            for name in rivals:
                rows.append({"name": name, **timings(rivals[name][0], Path(folder, name), clips)})
    print(pd.DataFrame(rows).groupby("name", sort=False).agg(["median", "min", "max"]).round(2).to_string())
