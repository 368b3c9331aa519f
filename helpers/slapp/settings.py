"""The settings of an export, and how to read them from SLAPP's `pipeline_parameters.json`."""

import difflib
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from data_download import UserError

from ..sound.snippets import ARTICLE_SLICING, SECONDS, Slicing
from ..sound.spectra import ARTICLE_SPECTROGRAM, LIMITS, Spectrogram

Split = dict[str, dict[str, list[str]]]
"""For each label, the names of its tracks in "val" and in "test"."""


@dataclass(frozen=True)
class ExportSettings:
    """The defaults are the genre article's."""

    audio: Path
    out: Path
    split_file: Path
    spectrogram: Spectrogram = ARTICLE_SPECTROGRAM
    slicing: Slicing = ARTICLE_SLICING
    shares: tuple[float, float] = (0.1, 0.1)  # validation and test
    custom_split: Split | None = None
    split_source: str = "custom_train_val_test_dict"  # for messages
    norm_method: str | None = "min_max"
    shuffle: bool = True
    suffix: str = "processed"


Rule = tuple[str, Callable[[Any], bool]]


def _between(low: float, high: float, *, whole: bool = False) -> Rule:
    def holds(value: Any) -> bool:
        return type(value) in (int, float) and low <= value <= high and not (whole and value % 1)

    return f"a {'whole ' * whole}number from {low} to {high}", holds


def _is_split(value: Any) -> bool:
    return isinstance(value, dict) and all(
        isinstance(parts, dict)
        and parts.keys() <= {"val", "test"}
        and all(
            isinstance(names, list) and all(isinstance(n, str) for n in names) for names in parts.values()
        )
        for parts in value.values()
    )


def _or_none(rule: Rule) -> Rule:
    return (
        f"{rule[0]}, or else false or null",
        lambda value: value is None or value is False or rule[1](value),
    )


TEXT: Rule = "text", lambda value: isinstance(value, str)
FLAG: Rule = "true or false", lambda value: isinstance(value, bool)
SPLIT: Rule = 'like {"jazz": {"val": ["a"], "test": ["b"]}}', _is_split
SCHEMA = {
    "project_folders": {"base_folder": TEXT, "raw_mp3_folder": TEXT},
    "build_dataset_params": {
        "audio_slicing_params": {
            "sliced_mp3_folder": TEXT,
            "slice_duration": _between(*SECONDS),
            "max_slices": _or_none(_between(1, 10**9, whole=True)),
            "overlap": _between(0, 3600),
            "random_slice_selection": FLAG,
            "normalize_mp3s": FLAG,
        },
        "melspec_creation_params": {
            "spec_folder": TEXT,
            "sample_rate": _between(*LIMITS["rate"], whole=True),
            "hop_length": _between(*LIMITS["hop"], whole=True),
            "n_fft": _between(*LIMITS["n_fft"], whole=True),
            "n_mels": _between(*LIMITS["n_mels"], whole=True),
        },
        "melspec_aggregation_params": {
            "custom_train_val_test_dict": _or_none(SPLIT),
            "validation_share": _between(0, 1),
            "test_share": _between(0, 1),
            "data_folder": TEXT,
        },
    },
    "process_dataset_params": {
        "norm_method": _or_none(
            ("min_max or non_zero_min_max", lambda v: v in ("min_max", "non_zero_min_max"))
        ),
        "shuffle": FLAG,
        "export_suffix": (
            "part of a file name",
            lambda v: TEXT[1](v) and not re.search(r'[\\/:*?"<>|\0]', v),
        ),
    },
}
UNUSED = {"sliced_mp3_folder", "spec_folder"}  # nothing is written in between, so these may be left out


def read_slapp_config(path: Path) -> ExportSettings:
    """Read the file. A relative `base_folder` starts from the file's own folder."""
    try:
        values = _checked(json.loads(path.read_bytes(), object_pairs_hook=_no_repeats), SCHEMA, "")
        if values["slice_duration"] <= values["overlap"]:
            raise ValueError("overlap must be less than slice_duration")
        rate, n_fft, hop, bands = (
            int(values[key]) for key in ("sample_rate", "n_fft", "hop_length", "n_mels")
        )
        spectrogram = Spectrogram(rate, n_fft, hop, bands)
        slicing = Slicing(
            seconds=values["slice_duration"],
            overlap=values["overlap"],
            most=int(values["max_slices"] or 0) or None,
            random=values["random_slice_selection"],
            normalise=values["normalize_mp3s"],
        )
        slicing.check(spectrogram)
        shares = values["validation_share"], values["test_share"]
        if sum(shares) >= 1 and not values["custom_train_val_test_dict"]:
            raise ValueError("validation_share and test_share leave nothing to train on")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not valid JSON in UTF-8: {error}.") from error
    except ValueError as error:
        raise UserError(f"{path}: {error}.") from error
    except UserError as error:
        raise UserError(f"{path}: {error}") from error

    def under_base(name: str) -> Path:
        joined = f"{values['base_folder']}/{name}" if values["base_folder"] else name
        return path.parent / os.path.expanduser(joined.replace("\\", "/"))

    return ExportSettings(
        audio=under_base(values["raw_mp3_folder"]),
        out=under_base(values["data_folder"]),
        split_file=under_base("train_val_test_dict.json"),
        spectrogram=spectrogram,
        slicing=slicing,
        shares=shares,
        custom_split=values["custom_train_val_test_dict"] or None,
        norm_method=values["norm_method"] or None,
        shuffle=values["shuffle"],
        suffix=values["export_suffix"],
    )


def read_split(path: Path) -> Split:
    """Read a `train_val_test_dict.json`."""
    try:
        split = json.loads(path.read_bytes(), object_pairs_hook=_no_repeats)
    except ValueError as error:
        raise UserError(f"{path} is not a split that can be read: {error}.") from error
    if not _is_split(split):
        raise UserError(f"{path} must be {SPLIT[0]}.")
    return split


def _checked(section: Any, schema: dict[str, Any], where: str) -> dict[str, Any]:
    """A section's settings and those of its sub-sections, as one flat mapping."""
    if not isinstance(section, dict):
        raise ValueError(f"{where.rstrip('.') or 'the file'} must hold the keys {', '.join(schema)}")
    for key in sorted(section.keys() - schema.keys()):
        close = difflib.get_close_matches(key, schema, n=1)
        raise ValueError(f"unknown key {where}{key}" + (f" (did you mean {close[0]}?)" if close else ""))
    for key in sorted(schema.keys() - section.keys() - UNUSED):
        raise ValueError(f"the key {where}{key} is missing")
    values: dict[str, Any] = {}
    for key, value in section.items():
        if isinstance(schema[key], dict):
            values |= _checked(value, schema[key], f"{where}{key}.")
        elif schema[key][1](value):
            values[key] = value
        else:
            raise ValueError(f"{where}{key} must be {schema[key][0]}, not {json.dumps(value)[:80]}")
    return values


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    section: dict[str, Any] = {}
    for key, value in pairs:
        if key in section and section[key] != value:
            raise ValueError(f"the key {key} is given twice")
        section[key] = value
    return section
