"""Python calls that are timed from inside a process. `speed.py` runs each in a fresh one."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import psutil

import data_download
import helpers
from helpers import learn, sound
from helpers.sound.parallel import in_threads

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


def spectrograms(dataset: str) -> None:
    from plain import mel_snippets

    tracks = [sound.load_audio(path) for path in data_download.load(dataset)["path"][::3]]
    ours = seconds(lambda: in_threads(partial(sound.spectrogram, features=sound.Features()), tracks, "Ours"))
    loop = seconds(lambda: [len(mel_snippets(track)) for track in tracks])
    print(f"{len(tracks)} tracks: {ours:.2f} s against {loop:.2f} s, {loop / ours:.1f}x")


def predict(model: str, *folders: str) -> None:
    classifier = helpers.load(model)
    for folder in folders:
        table = sound.audit(data_download.load(folder)[:120])
        paths, length = list(table["path"]), table["seconds"].sum()
        alone = seconds(lambda paths=paths: [classifier.predict(path) for path in paths])  # type: ignore[misc]
        together = seconds(partial(classifier.predict_all, paths))
        name = table.attrs["name"]
        print(
            f"{name}: predict {length / alone:,.0f}x real time, predict_all {length / together:,.0f}x;",
            end=" ",
        )


def train_briefly(known: str, split: str) -> None:
    """The default recipe with a fifth of its steps, from audio to verdicts."""
    classifier, _ = helpers.train(known, replace(learn.FAST, epochs=2), quiet=True)
    test = data_download.load(split).query("split == 'test'")
    print(f"{np.mean(test['label'] == [each.label for each in classifier.predict_all(test['path'])]):.3f}")


def crnn(csv: str) -> None:
    [run] = learn.sweep(data_download.load(csv), [learn.CRNN], protocol="grouped")
    snippets = sound.snippet_set(run.table.loc[run.split.train], learn.CRNN.features, learn.CRNN.slicing)
    scores = learn.results([run]).iloc[0]
    pace = len(snippets) * len(run.history) / run.seconds
    print(f"{pace:.0f} snippets/s; accuracy {scores.accuracy:.3f}, per snippet {scores.snippet_accuracy:.3f}")


def sweep(dataset: str, seeds: str, epochs: str, *sizes: str) -> None:
    recipes = [replace(learn.XCEPTION, batch_size=int(size), epochs=int(epochs)) for size in sizes]
    learn.sweep(data_download.load(dataset), recipes, seeds=int(seeds))


def fifty_runs(dataset: str) -> None:
    table, used = data_download.load(dataset)[::4], []
    for seeds in range(10, 51, 10):
        learn.sweep(table, [replace(learn.XCEPTION, epochs=1, steps_per_epoch=5)], seeds=seeds)
        used.append(sum(p.memory_info().rss for p in [psutil.Process(), *psutil.Process().children()]) / 1e9)
    print("GB in all processes after each ten runs:", np.round(used, 2).tolist())


def whisper(dataset: str) -> None:
    """All clips at their own length, against eight of them padded to 30 s and scaled up."""
    from helpers.learn.summarising import summarise

    recipe = learn.WHISPER
    snippets = sound.snippet_set(data_download.load(dataset), recipe.features, recipe.slicing)
    summarise(snippets[0], recipe)
    ours = seconds(lambda: learn.summaries(snippets, recipe), repeats=1)
    long = [np.pad(snippets[i], ((0, 3000 - len(snippets[i])), (0, 0))) for i in range(8)]
    padded = (
        seconds(lambda: in_threads(partial(summarise, recipe=recipe), long, "Padded"), 1) * len(snippets) / 8
    )
    print(f"{ours:.0f} s against {padded:.0f} s, {padded / ours:.1f}x")


def widgets(number: str) -> None:
    import nbformat
    import papermill

    from helpers import course

    notebook = nbformat.read(course.lessons([number])[0], 4)
    notebook.cells = [cell for cell in notebook.cells if "model.fit(" not in cell.source]
    notebook.cells.append(nbformat.v4.new_code_cell(TIME_THE_WIDGETS))
    ran = papermill.execute_notebook(notebook, None, progress_bar=False, cwd=os.environ["SPECTROLAB_HOME"])
    print("".join(output.text for output in ran.cells[-1].outputs))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
