"""A run is (recordings, recipe, split, seed) -> history and scores. Finished runs are cached."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from data_download import UserError

from ..sound import cache
from ..sound.auditing import usable
from ..sound.parallel import in_processes, in_threads
from ..sound.snippets import snippet_set
from . import storage
from .classifier import Classifier
from .fitting import fit
from .recipes import Recipe
from .splits import Split, make_splits, rehearsal
from .summarising import SUMMARY_CODE, degraded_summaries, encoder_digest, summaries

RESULT_CODE = (
    *SUMMARY_CODE,
    "sound/recording",
    *(
        f"learn/{name}"
        for name in ("recipes", "inputs", "training", "heads", "fitting", "classifier", "runs")
    ),
)


@dataclass(frozen=True)
class Job:
    """A run that is yet to be done or looked up. The table has been through `sound.usable`."""

    table: pd.DataFrame = field(repr=False)
    recipe: Recipe
    split: Split = field(repr=False)
    seed: int


@dataclass(frozen=True)
class Run(Job):
    """A finished run."""

    history: pd.DataFrame = field(repr=False)
    scores: pd.DataFrame = field(repr=False)  # of the test snippets
    validation_scores: pd.DataFrame = field(repr=False)  # empty if the recipe went on to learn from them
    seconds: float
    entry: Path = field(repr=False)

    @cached_property
    def classifier(self) -> Classifier:
        found = cache.read(self.entry)
        if found is None:  # the cache was cleared since
            return run_jobs([self])[0].classifier
        stored = storage.from_bytes(found[0], str(self.entry), self.recipe.encoder)
        return replace(stored, recipe=replace(stored.recipe, name=self.recipe.name))


def sweep(
    table: pd.DataFrame,
    recipes: Sequence[Recipe],
    *,
    protocol: str = "random",
    seeds: int = 1,
    rehearse: bool = False,
) -> list[Run]:
    """Run each recipe on the same splits, once for each seed. The seed draws the split and the weights.

    With `rehearse`, validation recordings stand in for the test ones, which stay unseen.

    >>> sweep(table, [replace(XCEPTION, name=s, scaling=s) for s in ("min-max", "log")], seeds=3)
    """
    if seeds < 1:
        raise UserError("At least one seed is needed.")
    table = usable(table, recipes[0].features)
    jobs = [
        Job(table, recipe, rehearsal(table, split, seed) if rehearse else split, seed)
        for seed in range(seeds)
        for split in make_splits(table, protocol, seed=seed, shares=recipes[0].shares)
        for recipe in recipes
    ]
    return run_jobs(jobs)


def run_jobs(jobs: Sequence[Job]) -> list[Run]:
    """Do the jobs that are not in the cache, side by side, and return all of their runs."""
    fingerprints = {recipe: _fingerprint(recipe) for recipe in {job.recipe for job in jobs}}
    entries = [_entry(job, fingerprints[job.recipe]) for job in jobs]
    waiting = {entry: job for entry, job in zip(entries, jobs, strict=True) if cache.read_note(entry) is None}
    _fill_cache(list(waiting.values()))
    work = [(job, entry.name) for entry, job in waiting.items()]
    in_threads(_do, [item for item in work if not item[0].recipe.model], "Fitting")
    if networks := [item for item in work if item[0].recipe.model]:
        from .backend import GPUS

        in_processes(_do, networks, "Training", workers=1 if GPUS else None)  # runs take turns on a GPU
    return [_finished(job, entry) for job, entry in zip(jobs, entries, strict=True)]


def _fingerprint(recipe: Recipe) -> tuple:
    """Everything about a recipe that decides its result, the layers of its network included."""
    layers = ""
    if recipe.model:
        from .training import build_network

        layers = re.sub(r'"shared_object_id": \d+', "", build_network(recipe, 2).to_json())
    settings = replace(recipe, name="", model=None, encoder=None)
    return settings, layers, encoder_digest(recipe), cache.code_digest(*RESULT_CODE)


def _entry(job: Job, fingerprint: tuple) -> Path:
    known = job.table.loc[job.split.known]
    content = [known["audio"].tolist(), known["label"].tolist(), job.table["audio"][job.split.test].tolist()]
    folds = [known.index.get_indexer(side).tolist() for fold in job.split.inner for side in fold]
    return cache.entry_path("runs", fingerprint, content, folds, job.seed)


def _fill_cache(jobs: Sequence[Job]) -> None:
    """Compute once, on all cores, the spectrograms and summaries that the jobs share."""
    for recipe in {job.recipe for job in jobs}:
        used = [j.table.loc[[*j.split.known, *j.split.test]] for j in jobs if j.recipe == recipe]
        table = pd.concat(used).drop_duplicates("path", ignore_index=True)
        snippets = snippet_set(table, recipe.features, recipe.slicing)
        if recipe.summary:
            summaries(snippets, recipe)
            if recipe.augment:
                degraded_summaries(table, recipe)


def _do(item: tuple[Job, str]) -> None:
    job, key = item
    entry = cache.cache_folder() / "runs" / key
    if cache.read_note(entry):  # a cluster asks again for what a worker finished just before it died
        return
    started = time.perf_counter()
    classifier, history = fit(job.table, job.recipe, job.split, job.seed)
    note: dict = {"history": history.to_dict("list")}
    for part in ("test", "validation") if job.recipe.stops_early else ("test",):
        rows = job.table.loc[getattr(job.split, part)].reset_index(drop=True)
        if len(rows):
            scores = classifier.score(snippet_set(rows, job.recipe.features, job.recipe.voting))
            note[part] = scores.to_dict("tight")
    note["seconds"] = time.perf_counter() - started
    cache.write(entry, [storage.to_bytes(classifier)], note)


def _finished(job: Job, entry: Path) -> Run:
    note = cache.read_note(entry)
    if note is None:
        raise UserError(
            f"A finished run is not in {entry.parent}. A cluster's workers must share that folder."
        )

    def scores(part: str) -> pd.DataFrame:
        """Stored scores number the recordings by position, so that they outlive a renaming of the files."""
        if part not in note:
            return pd.DataFrame()
        indexes = dict(enumerate(getattr(job.split, part)))
        return pd.DataFrame.from_dict(note[part], "tight").rename(index=indexes, level="recording")

    history = pd.DataFrame(note["history"])
    return Run(
        job.table,
        job.recipe,
        job.split,
        job.seed,
        history,
        scores("test"),
        scores("validation"),
        note["seconds"],
        entry,
    )
