"""Python calls that are timed from inside a process. `speed.py` runs each in a fresh one."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import data_download
import helpers
from helpers import learn, sound
from helpers.jobs import cache
from helpers.jobs.parallel import in_threads
from helpers.learn.estimator import cut
from helpers.learn.kernels import KernelModel
from helpers.sound.spectra import power_blocks

TIME_THE_WIDGETS = """
import gc, statistics, time
gc.unfreeze()
for panel in [each for each in gc.get_objects() if type(each).__name__ == "Panel" and each.controls]:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        panel.redraw()
        times.append(time.perf_counter() - started)
    print(f"{panel!r} {1000 * statistics.median(times):.0f} ms;", end=" ")
"""


def seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(repeats))


def predict(model: str, *folders: str) -> None:
    classifier = helpers.load(model)
    for folder in folders:
        table = sound.audit(data_download.load(folder)[:120])
        paths, length = list(table["path"]), table["seconds"].sum()
        alone = seconds(lambda paths=paths: [classifier.predict(path) for path in paths])  # type: ignore[misc]
        together = seconds(partial(classifier.predict_all, paths))
        name = data_download.name_of(table)
        print(
            f"{name}: predict {length / alone:,.0f}x real time, predict_all {length / together:,.0f}x;",
            end=" ",
        )


def takes(folder: str) -> None:
    """Five times, each with an empty cache. The first also loads what the libraries load on first use."""
    train, times = partial(helpers.train, folder, "light", quiet=True), []
    for _ in range(5):
        cache.clear()
        times.append(seconds(train, repeats=1))
    print(f"{times[0]:.2f} s at first, then {statistics.median(times[1:]):.2f} s")


def train_and_predict(csv: str, recipe: str) -> None:
    table = data_download.load(csv)
    known, test = table[table["split"] != "test"], table[table["split"] == "test"]
    model = learn.get_recipe(recipe).fit(known, known["label"])
    print(f"{model.score(test, test['label']):.1%}")


def sweep(seeds: str, epochs: str, *sizes: str) -> None:
    from lesson import run_lesson  # which is too slow an import for the other timings

    cells = run_lesson("04", "savee", until="learn.repeat(", search_epochs=int(epochs))
    choices = {"scaling": cells["log_scale"], "batch_size": list(map(int, sizes)), "seed": range(int(seeds))}
    learn.repeat(cells["equal_epochs"], **choices)


def whisper(dataset: str) -> None:
    """All clips at their own length, against eight of them padded to 30 s and scaled up."""
    model: Any = learn.get_recipe("whisper")
    table = data_download.load(dataset)
    snippets = cut(model.read(table), model.slicing)[0]
    embed = partial(model.features, spectrogram=model.spectrogram)
    embed(snippets[0].power())
    ours = seconds(lambda: model.precompute(table), repeats=1)
    long = [np.pad(each.power(), ((0, 3000 - len(each.power())), (0, 0))) for each in snippets[:8]]
    padded = seconds(lambda: in_threads(embed, long, "Padded"), repeats=1) * len(snippets) / 8
    print(f"{ours:.0f} s against {padded:.0f} s, {padded / ours:.1f}x")


def libraries(dataset: str) -> None:
    """Each piece of arithmetic that the helpers keep, against the library call that would replace it."""
    import librosa
    from sklearn.metrics.pairwise import rbf_kernel

    def compare(name: str, ours: Callable[[], Any], theirs: Callable[[], Any], repeats: int) -> None:
        mine, other = (1000 * seconds(work, repeats) for work in (ours, theirs))
        print(f"{name}: {mine:.1f} ms against {other:.1f} ms;", end=" ")

    track = sound.load_audio(data_download.load(dataset)["path"][0])
    examples = np.random.default_rng(0).normal(size=(6000, 1, 1440)).astype(np.float32)
    kernel = KernelModel.scaled_to(examples)
    row = kernel.examples[:1]
    network, crops = learn.CropNetwork().new_network(6), np.zeros((5, 96, 80), np.float32)
    with threadpool_limits(1):
        compare(
            "mel spectrogram of 30 s",
            lambda: list(power_blocks([track], sound.Spectrogram())),
            lambda: librosa.feature.melspectrogram(y=track, n_mels=100),
            repeats=51,
        )
        compare("kernel", lambda: kernel.similarity(row), lambda: rbf_kernel(row, kernel.examples), 51)
    compare("network", lambda: network.predict(crops), lambda: network.model.predict(crops, verbose=0), 21)


def widgets(number: str) -> None:
    import nbformat
    import papermill

    from helpers import course

    notebook = nbformat.read(course.lessons([number])[0], 4)
    notebook.cells.append(nbformat.v4.new_code_cell(TIME_THE_WIDGETS))
    ran = papermill.execute_notebook(
        notebook, None, {"PROFILE": "smoke"}, progress_bar=False, cwd=os.environ["SPECTROLAB_HOME"]
    )
    print("".join(output.text for output in ran.cells[-1].outputs))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
