"""Time spectrolab beside the plain way, with peak memory: the tables of docs/performance.md.

    python benchmarks/speed.py [CASE ...]

Needs savee, gtzan, esc10 and whisper-small on disk, 20 GB free, and an otherwise idle machine. Each case
starts with an empty cache in a temporary folder.
"""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import soundfile
from noises import pink
from soundscapes import EVENTS, RATE, soundscape

import data_download
from helpers import course, sound
from helpers.jobs.parallel import in_threads
from helpers.learn.splits import share_out

HERE = Path(__file__).parent
OURS = [sys.executable, "-m", "helpers.cli"]
PLAIN, CALLS = [sys.executable, HERE / "plain.py"], [sys.executable, HERE / "calls.py"]
DATA = data_download.home()
GTZAN, SAVEE = DATA / "data/gtzan", DATA / "data/savee"


def measure(name: str, *command: object, show: bool = False) -> str:
    """Print a command's wall time, and the peak memory of its largest process and of all together."""
    text_file = partial(tempfile.TemporaryFile, "w+", encoding="utf-8")
    with text_file() as out, text_file() as errors:
        started, largest, together = time.perf_counter(), 0, 0
        process = psutil.Popen(list(map(str, command)), stdout=out, stderr=errors)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                sizes = [each.memory_info().rss for each in [process, *process.children(recursive=True)]]
                largest, together = max(largest, *sizes), max(together, sum(sizes))
                process.wait(0.2)
        seconds = time.perf_counter() - started
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{name} failed:\n{errors.read()[-3000:]}")
        text = out.read()
    memory = f"{largest / 1e9:.2f} | {together / 1e9:.2f}"
    print(f"| {name} | {seconds:.2f} | {memory} | {text.strip() if show else ''} |", flush=True)
    return text


def mp3s(work: Path, every: int = 10) -> Path:
    """Every so many tracks as 44.1 kHz stereo MP3s."""

    def encode(row: Any) -> None:
        samples, folder = sound.load_audio(row.path, rate=44_100), work / "mp3" / row.label
        folder.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / f"{row.Index}.mp3", np.c_[samples, samples / 2] * 0.8, 44_100)

    in_threads(encode, list(data_download.load("gtzan")[::every].itertuples()), "Encoding", local=True)
    return work / "mp3"


def start_up(work: Path) -> None:
    measure("--help", *OURS, "--help")
    measure("import helpers", sys.executable, "-c", "import helpers")
    measure("cache", *OURS, "cache")
    os.environ["SPECTROLAB_HOME"] = str(work / "empty")
    measure("download gtzan --from a folder", *OURS, "download", "gtzan", "--from", GTZAN)
    measure("download practice-music", *OURS, "download", "practice-music")


def prepare(work: Path) -> None:
    subprocess.run(
        [*map(str, PLAIN), "snippet_loop", str(SAVEE)], capture_output=True, check=True
    )  # compiles
    for name, folder in {"GTZAN": GTZAN, "stereo MP3": mp3s(work, every=1), "SAVEE": SAVEE}.items():
        measure(f"{name}: librosa loop", *PLAIN, "snippet_loop", folder)
        for state in ("cold", "warm"):
            measure(f"{name}: prepare, {state}", *OURS, "prepare", folder, "--out", work / "out")


def libraries(work: Path) -> None:
    measure("our arithmetic against the libraries'", *CALLS, "libraries", "gtzan", show=True)


def _one_split(work: Path, seed: int = 0) -> Path:
    """The article's split, as a CSV that both sides read."""
    table = data_download.load("gtzan")[["path", "label"]]
    table = sound.usable(table)
    for part, rows in zip(("train", "validation", "test"), share_out(table, (0.1, 0.1), seed), strict=True):
        table.loc[rows, "split"] = part
    table[["path", "label", "split"]].to_csv(work / "split.csv", index=False)
    return work / "split.csv"


def train(work: Path) -> None:
    table = data_download.load(_one_split(work))
    test = table[table["split"] == "test"]
    table.drop(index=test.index, columns="split").to_csv(work / "known.csv", index=False)
    for state in ("cold", "warm"):
        measure(f"train, {state}", *OURS, "train", work / "known.csv", "--out", work / "model")
    predictions = json.loads(
        measure("predict the test tracks", *OURS, "predict", work / "model", *test["path"], "--json")
    )
    print(f"| their accuracy | | | | {np.mean(test['label'] == [v['label'] for v in predictions]):.3f} |")
    measure("model loaded", *CALLS, "predict", work / "model", GTZAN, mp3s(work), SAVEE, show=True)
    with soundfile.SoundFile(work / "long.wav", "w", 22_050, 1) as file:
        for count, path in enumerate(table["path"][:360], 1):
            file.write(sound.load_audio(path))
            if count in (20, 360):
                file.flush()
                measure(f"predict {count // 2} minutes", *OURS, "predict", work / "model", work / "long.wav")
    measure("train on SAVEE, cold", *OURS, "train", "savee", "--out", work / "model")
    for state in ("cold", "warm"):
        measure(
            f"evaluate savee --recipe baseline, {state}", *OURS, "evaluate", "savee", "--recipe", "baseline"
        )


def race(work: Path) -> None:
    """From audio to predictions, on three splits. Each side trains one model."""
    for seed in range(3):
        split = _one_split(work, seed)
        measure(f"split {seed}: plain CRNN", *PLAIN, "train_and_predict", split, show=True)
        for recipe in ("fast", "light", "crnn"):
            shutil.rmtree(data_download.home() / "cache")
            measure(f"split {seed}: {recipe}", *CALLS, "train_and_predict", split, recipe, show=True)


def sweep(work: Path) -> None:
    amounts = (2, 6, 5, 25, 125)  # seeds, epochs, batch sizes
    measure("sweep", *CALLS, "sweep", *amounts)
    measure("serial loop", *PLAIN, "serial_sweep", *amounts)


def whisper(work: Path) -> None:
    measure("whisper-small on SAVEE", *CALLS, "whisper", "savee", show=True)


def takes(work: Path) -> None:
    """Ten takes of three sounds, as the recorder saves them: 3 s at 48 kHz."""
    table = data_download.load("esc10").query("label in ['dog', 'rooster', 'sneezing']")
    for row in table.groupby("label").head(10).itertuples():
        (work / "takes" / row.label).mkdir(parents=True, exist_ok=True)
        samples = sound.load_audio(row.path, rate=48_000, seconds=3).clip(-1, 1)
        soundfile.write(work / "takes" / row.label / f"{row.Index}.wav", samples, 48_000)
    measure("light on 30 takes, once imported", *CALLS, "takes", work / "takes", show=True)
    measure("the whole command", *OURS, "train", work / "takes", "--recipe", "light", "--out", work / "model")


def night(work: Path) -> None:
    """A synthetic night, with ten of ESC-10's events in each ten minutes of pink noise."""
    table, rng = data_download.load("esc10"), np.random.default_rng(0)
    events = table[table["label"].isin(EVENTS)]
    measure("train on ESC-10", *OURS, "train", "esc10", "--out", work / "model")
    with soundfile.SoundFile(work / "night.wav", "w", RATE, 1) as file:
        for count in range(1, 61):
            file.write(soundscape(events.sample(10, random_state=rng), pink, (10, 20), 600, rng)[0])
            if count in (6, 60):
                file.flush()
                for command in ("predict", "detect"):
                    measure(f"{command} {count // 6} h", *OURS, command, work / "model", work / "night.wav")


def lessons(work: Path) -> None:
    numbers = [lesson.name[:2] for lesson in course.lessons()]
    for state in ("cold", "warm"):
        for number in numbers:
            measure(f"lesson {number}, {state}", *OURS, "run", number, "--out", Path("out") / state)


def widgets(work: Path) -> None:
    for number in (lesson.name[:2] for lesson in course.lessons()):
        measure(f"widgets of {number}", *CALLS, "widgets", number, show=True)


def smoke(work: Path) -> None:
    os.environ["SPECTROLAB_HOME"] = str(work / "empty")
    measure(
        "the smoke course, with no data on disk", *OURS, "run", "--profile", "smoke", "--out", work / "out"
    )


def scale(work: Path) -> None:
    """Ten different copies of every track. Their scores mean nothing; only time and memory count."""
    for row in data_download.load("gtzan").itertuples():
        samples, rate = soundfile.read(row.path, dtype="int16")
        (work / "many" / row.label).mkdir(parents=True, exist_ok=True)
        for copy in range(10):
            soundfile.write(
                work / "many" / row.label / f"{row.Index}-{copy}.wav", np.roll(samples, copy * 9973), rate
            )
    measure("train, ten times the tracks", *OURS, "train", work / "many", "--out", work / "model")
    shutil.rmtree(data_download.home() / "cache")
    measure("prepare, ten times the tracks", *OURS, "prepare", work / "many", "--out", work / "out")


def _train_on_chords(work: Path, classes: int, each: int, recipe: str = "fast") -> None:
    """Synthetic clips of half a second. A class is a chord of three tones, in noise."""
    folder, rng = work / f"{classes}x{each}", np.random.default_rng(0)
    seconds = np.arange(8000) / 16_000
    for label in range(0 if folder.exists() else classes):
        (folder / str(label)).mkdir(parents=True)
        chord = 200 * 2 ** rng.uniform(0, 5, (3, 1))
        for clip in range(each):
            tones = np.sin(2 * np.pi * chord * rng.uniform(0.97, 1.03) * seconds).sum(axis=0)
            soundfile.write(folder / str(label) / f"{clip}.wav", rng.normal(tones / 8, 0.05), 16_000)
    name = f"{recipe}: {classes * each:,} clips in {classes} classes"
    measure(name, *OURS, "train", folder, "--recipe", recipe, "--out", work / "model")
    print(f"| its file | | | | {(work / 'model').stat().st_size / 1e6:.1f} MB |", flush=True)


def clips(work: Path) -> None:
    for each in (500, 2000):
        _train_on_chords(work, 10, each)


def classes(work: Path) -> None:
    for count in (100, 400):
        for recipe in ("fast", "baseline"):
            _train_on_chords(work, count, 10, recipe)


if __name__ == "__main__":
    usual = (start_up, prepare, libraries, train, race, sweep, whisper, takes, night, lessons, widgets, smoke)
    cases = {case.__name__: case for case in (*usual, scale, clips, classes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"all by default: {', '.join(cases)}")
    print("| Work | Seconds | Largest process, GB | All processes, GB | |\n|---|---|---|---|---|")
    for chosen in parser.parse_args().cases or cases:
        with tempfile.TemporaryDirectory() as folder:
            for shared in ("data", "models"):
                Path(folder, shared).symlink_to(DATA / shared)
            os.environ["SPECTROLAB_HOME"] = folder
            cases[chosen](Path(folder))
