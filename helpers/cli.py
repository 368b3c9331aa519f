"""The `spectrolab` command: read the arguments, call the command, and explain a failure."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from data_download import UserError
from data_download.messages import tell

from .commands import (
    THRESHOLD_HELP,
    cache,
    detect,
    doctor,
    download,
    evaluate,
    lab,
    mark,
    predict,
    prepare,
    run,
    train,
)
from .version import __version__

RECIPE_HELP = "fast (the default), light, baseline, whisper, xception, crnn or crnn-30s"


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
    parser.add_argument("--version", action="version", version=f"spectrolab {__version__}")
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
    command(doctor)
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


if __name__ == "__main__":
    sys.exit(main())
