"""Time the set-up of this commit and of another, side by side, each with nothing downloaded yet.

python benchmarks/set_up.py COMMIT
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]

if __name__ == "__main__":
    for commit in (sys.argv[1], "HEAD"):
        with tempfile.TemporaryDirectory() as folder:
            clone = Path(folder, "clone")
            subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
            subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
            settings = os.environ | {"PIP_CACHE_DIR": f"{folder}/pip", "UV_CACHE_DIR": f"{folder}/uv"}
            command, started = [sys.executable, "start.py", "--help"], time.perf_counter()
            done = subprocess.run(command, cwd=clone, env=settings, capture_output=True, check=True)
            seconds, lines = time.perf_counter() - started, (done.stdout + done.stderr).count(b"\n")
            size = sum(file.lstat().st_size for file in clone.glob(".venv/**/*")) / 1e9
            print(f"{commit}: {seconds:.0f} s, {size:.2f} GB, {lines} lines with the help", flush=True)
