"""The `spectrolab` command: parse the arguments, call the helpers, print.

Each command imports what it needs, so that `--help` answers at once.
"""

import argparse
import atexit
import csv
import gc
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import data_download
import helpers
from data_download import UserError
from data_download.messages import printable, tell

from . import learn, printing

RECIPE_HELP = "fast (the default), light, baseline, whisper, xception, crnn or crnn-30s"
THRESHOLD_HELP = "no probability, but about the share of true sounds that may be taken for unknown ones"


def main(argv: Sequence[str] | None = None) -> int:
    own_process = argv is None
    if own_process:  # The libraries' objects are no garbage, so do not search them.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    argv = list(sys.argv[1:] if argv is None else argv)
    cut = argv.index("--") if argv[:1] == ["lab"] and "--" in argv else len(argv)
    args = _parser().parse_args(argv[:cut], argparse.Namespace(jupyter=argv[cut + 1 :]))
    if getattr(args, "scheduler", None):
        os.environ["SPECTROLAB_SCHEDULER"] = args.scheduler
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return args.command(args) or 0
    except UserError as error:
        tell(f"spectrolab: {error}")
    except BrokenPipeError:
        sys.stdout = None
    except OSError as error:
        tell(f"spectrolab: {error.filename or 'cannot go on'}: {error.strerror or error}")
    except KeyboardInterrupt:
        tell("\nspectrolab: stopped. Finished work is kept; run the same command to go on.")
        if own_process:  # A normal exit would tear TensorFlow down under threads that still use it.
            sys.stdout.flush()
            os._exit(130)
        return 130
    return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="spectrolab", description="A hands-on course on audio classification."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(function: Any) -> argparse.ArgumentParser:
        sub = commands.add_parser(function.__name__, help=function.__doc__, description=function.__doc__)
        sub.set_defaults(command=function)
        if function in (evaluate, train):
            sub.add_argument("dataset", help="a set's name, a folder of class folders, or a CSV")
            sub.add_argument("--labels", metavar="PATH", help="a CSV, or Audacity's or Raven's label files")
            sub.add_argument(
                "--background", action="store_true", help="learn unlabelled stretches as a class"
            )
            sub.add_argument("--recipe", default="fast", help=RECIPE_HELP)
        if function in (predict, detect):
            sub.add_argument("model", type=Path)
            sub.add_argument("paths", nargs="+", metavar="PATH", help="audio files and folders")
            sub.add_argument("--threshold", type=float, metavar="SHARE", help=THRESHOLD_HELP)
            styles = sub.add_mutually_exclusive_group()
            for style in ("json", "csv"):
                styles.add_argument(f"--{style}", action="store_const", dest="style", const=style)
        if function in (evaluate, train, predict, detect):
            sub.add_argument("--encoder", help="whisper-tiny, -base, -small, or a folder of Whisper weights")
        if function in (run, evaluate, train, prepare):
            sub.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
        return sub

    sub = command(lab)
    sub.add_argument("dir", nargs="?", type=Path, help="where to keep your copy of the lessons")
    sub = command(run)
    sub.add_argument("lessons", nargs="*", metavar="LESSON", help="numbers such as 3 or 03; all by default")
    sub.add_argument("--profile", choices=["smoke", "workshop", "paper"], default="workshop")
    sub.add_argument("--out", type=Path, required=True, metavar="DIR")
    sub.add_argument("--speech", metavar="DATASET", help="the speech set to use")
    sub.add_argument("--music", metavar="DATASET", help="the music set to use")
    sub.add_argument("--sounds", metavar="DATASET", help="the set of everyday sounds to use")
    sub = command(mark)
    sub.add_argument("folder", type=Path, help="the learners' notebooks, at any depth")
    sub.add_argument("--out", type=Path, required=True, metavar="CSV", help="a file that does not exist yet")
    sub.add_argument("--seconds", type=float, default=120, help="stop a notebook's checks after this long")
    sub = command(download)
    sub.add_argument("name", nargs="?", help="a set or an encoder; leave it out to list them")
    sub.add_argument("--from", dest="source", metavar="PATH", help="an archive or a folder to import")
    sub = command(evaluate)
    sub.add_argument("--protocol", help="random, kfold, grouped (the default if groups are known) or strict")
    sub.add_argument("--seeds", type=int, default=1, metavar="N")
    sub.add_argument("--json", action="store_true")
    sub = command(train)
    sub.add_argument("--out", type=Path, required=True, metavar="MODEL")
    sub.add_argument(
        "--report", type=Path, metavar="HTML", help="also write a page, which holds audio excerpts"
    )
    command(predict)
    sub = command(detect)
    sub.add_argument("--audacity", type=Path, metavar="DIR", help="also write Audacity's label files there")
    sub.add_argument("--raven", type=Path, metavar="DIR", help="also write Raven's selection tables there")
    sub = command(prepare)
    sub.add_argument("folder", nargs="?")
    sub.add_argument("--out", metavar="DIR")
    sub.add_argument("--config", metavar="FILE", help="SLAPP's pipeline_parameters.json")
    sub = command(cache)
    sub.add_argument("--clear", action="store_true", help="delete it; data sets and encoders stay")
    return parser


def lab(args: argparse.Namespace) -> int:
    """Open the lessons in JupyterLab. Options after -- go to JupyterLab."""
    from .lab import start

    return start(args.dir, args.jupyter)


def run(args: argparse.Namespace) -> int:
    """Run lessons headless, and write executed notebooks and HTML."""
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

    learn.check_target(args.out)
    if args.report:
        if args.report.resolve() == args.out.resolve():
            raise UserError("The report and the classifier need different names.")
        Outputs(args.report.parent).check([args.report])
    classifier, score = helpers.train(_recordings(args), args.recipe, encoder=args.encoder)
    print(printable(str(score)))
    classifier.save(args.out)
    print(f"Saved {args.out}", flush=True)
    if args.report:
        report = helpers.show.report(classifier, score)
        report.save(args.report)
        print(f"Saved {args.report}" + (". It holds excerpts of your audio." if report.has_audio else ""))


def _recordings(args: argparse.Namespace) -> Any:
    table = data_download.load(args.dataset, args.labels)
    return helpers.sound.with_background(table) if args.background else table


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
    classifier = helpers.load(args.model, encoder=args.encoder)
    if classifier.lacks:
        tell(f"{args.model}: {classifier.lacks}")
    return classifier


def prepare(args: argparse.Namespace) -> None:
    """Export snippet arrays as SLAPP does."""
    counts = helpers.prepare(args.folder, args.out, config=args.config)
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


if __name__ == "__main__":
    sys.exit(main())
