"""What each command does: call the helpers, and print. Its docstring is its help.

Each imports what it needs, so that `--help` answers at once.
"""

import argparse
import csv
import json
from typing import Any

import data_download
from data_download import UserError
from data_download.messages import printable, tell

from . import learn, printing, show, sound

THRESHOLD_HELP = "no probability, but about the share of true sounds that may be taken for unknown ones"


def lab(args: argparse.Namespace) -> int:
    """Open the lessons in JupyterLab. Options after -- go to JupyterLab."""
    from .lab import start

    return start(args.dir, args.jupyter)


def doctor(args: argparse.Namespace) -> int:
    """Check that the course can run on this computer, and say what to do if not."""
    from .doctor import examine

    return 0 if examine() else 1


def run(args: argparse.Namespace) -> int:
    """Run lessons headless, and write executed notebooks and a website."""
    from . import course

    sets = {"SPEECH": args.speech, "MUSIC": args.music, "SOUNDS": args.sounds}
    chosen = {name: value for name, value in sets.items() if value}
    return 1 if course.run(args.lessons, args.out, args.profile, chosen) else 0


def mark(args: argparse.Namespace) -> None:
    """Check the exercises in learners' notebooks, and write a table of marks. This runs their code."""
    from .course import lessons
    from .exercises import marking

    if args.out.exists():
        raise UserError(f"{args.out} exists, and may hold your own marks. Choose another name.")
    with (
        data_download.atomic_path(args.out) as partial,
        open(partial, "w", newline="", encoding="utf-8-sig") as file,
    ):
        tell(f"Running the code in the notebooks under {args.folder}, with your own rights.")
        rows = marking.mark(args.folder, lessons(), args.seconds)
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows({**row, "notebook": printing.as_text(row["notebook"])} for row in rows)
    problems = sum(bool(row["problem"]) for row in rows)
    print(f"Marked {len(rows)} notebooks, {problems} with a problem: {args.out}")


def download(args: argparse.Namespace) -> None:
    """Download a data set or an encoder, or import it from disk."""
    if args.name:
        print(data_download.download(args.name, args.source))
    else:
        print(data_download.status().drop(columns="terms").to_string(index=False))


def evaluate(args: argparse.Namespace) -> None:
    """Train and score a recipe under a protocol."""
    result = learn.evaluate(
        _recordings(args), args.recipe, protocol=args.protocol, seeds=args.seeds, encoder=args.encoder
    )
    figures = {
        name: value for name, value in vars(result).items() if name not in ("predictions", "recordings")
    }
    print(json.dumps(figures, indent=1) if args.json else printable(str(result)))


def train(args: argparse.Namespace) -> None:
    """Train a classifier on your audio and save it as one file."""
    from .jobs.outputs import Outputs
    from .learn import own_audio

    learn.check_target(args.out)
    if args.report:
        if args.report.resolve() == args.out.resolve():
            raise UserError("The report and the classifier need different names.")
        Outputs(args.report.parent).check([args.report])
    classifier, score = own_audio.train(_recordings(args), args.recipe, encoder=args.encoder)
    print(printable(str(score)))
    classifier.save(args.out)
    print(f"Saved {args.out}", flush=True)
    if args.report:
        report = show.report(classifier, score)
        report.save(args.report)
        print(f"Saved {args.report}" + (". It holds excerpts of your audio." if report.has_audio else ""))


def _recordings(args: argparse.Namespace) -> Any:
    table = data_download.load(args.dataset, args.labels)
    return sound.with_background(table) if args.background else table


def predict(args: argparse.Namespace) -> int:
    """Classify audio files and folders with a saved classifier."""
    classifier = _classifier(args)
    predictions = classifier.predict_all(args.paths, threshold=args.threshold)
    failed = [each for each in predictions if each.problem not in (None, "silent")]
    for each in failed:
        tell(f"spectrolab: {each.path}: {each.problem}")
    done = [each for each in predictions if each.problem in (None, "silent")]
    printing.predictions(done, classifier.labels, args.style)
    return 1 if failed else 0


def detect(args: argparse.Namespace) -> int:
    """List what happens when in long recordings."""
    from .label_files import LabelFiles

    classifier = _classifier(args)
    folders = {"audacity": args.audacity, "raven": args.raven}
    writers = [LabelFiles(style, folder, args.paths) for style, folder in folders.items() if folder]
    found = classifier.detect(args.paths, threshold=args.threshold)
    printing.detections(found, args.style)
    if found.empty and not found.attrs["problems"]:
        tell(f"No event was sure enough to list. A lower --threshold lists more. It is {THRESHOLD_HELP}.")
    for writer in writers:
        writer.write(found, classifier.estimator.spectrogram.rate / 2)
    return 1 if found.attrs["problems"] else 0


def _classifier(args: argparse.Namespace) -> Any:
    from .learn.classifier import load

    classifier = load(args.model, encoder=args.encoder)
    if classifier.lacks:
        tell(f"{args.model}: {classifier.lacks}")
    return classifier


def prepare(args: argparse.Namespace) -> None:
    """Export snippet arrays as SLAPP does."""
    from .slapp import export

    counts = export.prepare(args.folder, args.out, config=args.config)
    print(printable(counts.rename_axis(None).to_string()))


def cache(args: argparse.Namespace) -> None:
    """Show the size of the cache of spectrograms and finished runs, or clear it."""
    from .jobs.cache import cache_folder, clear, entries

    if args.clear:
        clear()
    print(cache_folder())
    by_kind: dict[str, list[int]] = {}
    for path, size in entries().items():
        by_kind.setdefault(path.parent.name, []).append(size)
    for kind, sizes in by_kind.items():
        print(f"  {kind:14}{len(sizes):8} entries {sum(sizes) / 1e6:10.1f} MB")
