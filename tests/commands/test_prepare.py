import json
import os
import shutil
import signal
import subprocess
import sys
import time

import librosa
import numpy as np
import pytest
import soundfile

import helpers
from data_download import UserError

SETTINGS = """{
"project_folders": {"base_folder": "project/", "raw_mp3_folder": "raw/"},
"build_dataset_params": {
  "audio_slicing_params": {"sliced_mp3_folder": "sliced/", "slice_duration": 2, "max_slices": null,
    "overlap": 1, "random_slice_selection": false, "normalize_mp3s": true},
  "melspec_creation_params": {"spec_folder": "specs/", "sample_rate": 22050, "hop_length": 1024,
    "n_fft": 2048, "n_mels": 60},
  "melspec_aggregation_params": {"custom_train_val_test_dict": false, "validation_share": 0.2,
    "test_share": 0.2, "data_folder": "arrays/"}},
"process_dataset_params": {"norm_method": "non_zero_min_max", "shuffle": true, "export_suffix": "ready"}}"""


@pytest.fixture
def export(tmp_path, make_folder):
    make_folder(tmp_path / "project/raw", 5, seconds=4)

    def run(*change):
        assert not change or change[0] in SETTINGS
        text = SETTINGS.replace(*change) if change else SETTINGS
        (tmp_path / "pipeline_parameters.json").write_text(text, encoding="utf-8-sig")
        helpers.prepare(config=tmp_path / "pipeline_parameters.json")
        return {file.stem: np.load(file) for file in (tmp_path / "project/arrays").glob("*.npy")}

    return run


def test_files_shapes_types_and_ranges_are_slapps(export, tmp_path):
    arrays, project = export(), tmp_path / "project"
    assert sorted(path.name for path in project.iterdir()) == ["arrays", "raw", "train_val_test_dict.json"]
    assert len(list((project / "arrays").glob("[!.]*"))) == 13
    assert (project / "arrays/category_labels.txt").read_text() == "high, 0\nlow, 1\nmiddle, 2\n"
    low = float(arrays["specs_train"].min())
    for part, count in {"train": 27, "val": 9, "test": 9}.items():
        specs, ready = arrays[f"specs_{part}"], arrays[f"specs_{part}_ready"]
        assert specs.shape == ready.shape == (count, 60, 44) and specs.dtype == ready.dtype == np.float16
        assert arrays[f"labels_{part}"].dtype == arrays[f"labels_{part}_ready"].dtype == np.int16
        assert (specs.max(axis=(1, 2)) == 0).all() and specs.min() >= -80
        expected = (1 - specs.astype(float) / low).clip(0) + 0.001
        order = [np.abs(expected - row).max(axis=(1, 2)).argmin() for row in ready]
        assert sorted(order) == list(range(count)) != order
        np.testing.assert_allclose(ready, expected[order], atol=1e-3)
        np.testing.assert_array_equal(arrays[f"labels_{part}_ready"], arrays[f"labels_{part}"][order])


def test_a_custom_split_and_librosas_values(export, tmp_path):
    split = {"low": {"val": ["low.03"], "test": []}}
    arrays = export('_dict": false', f'_dict": {json.dumps(split)}')
    assert arrays["labels_val"].tolist() == [1] * 3 and arrays["specs_test_ready"].shape == (0, 60, 44)
    assert json.loads((tmp_path / "project/train_val_test_dict.json").read_text())["low"] == split["low"]
    samples = soundfile.read(tmp_path / "project/raw/low/low.03.wav")[0][:44_100]
    mel = librosa.feature.melspectrogram(y=samples, hop_length=1024, n_mels=60)
    np.testing.assert_allclose(
        arrays["specs_val"][0, :, :-2], librosa.power_to_db(mel, ref=np.max)[:, :-2], atol=0.1
    )


def test_a_changed_setting_or_file_changes_the_export(export, tmp_path, voice):
    first = export()
    assert len(export("null", "1")["specs_train"]) == 9
    assert export('"non_zero_min_max"', "false")["specs_train_ready"].max() == 0
    for file in (tmp_path / "project/raw/low").iterdir():
        soundfile.write(file.with_suffix(".mp3"), voice("high", int(file.stem[-2:]), 0.5), 22_050)
        file.unlink()
    assert len(export()["specs_train"]) == len(first["specs_train"]) - 6


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"n_mels"', '"n_mel"', r"melspec_creation_params.n_mel \(did you mean n_mels"),
        ('"shuffle": true, ', "", "process_dataset_params.shuffle is missing"),
        ("2048", '"2048"', "n_fft must be a whole number"),
        ('"overlap": 1', '"overlap": 2', "overlap must be less"),
        ('"overlap": 1', '"overlap": 1, "overlap": 0', "overlap is given twice"),
        ("non_zero_min_max", "z", "norm_method must be"),
        ('"test_share": 0.2', '"test_share": 0.8', "nothing to train on"),
        ('"ready"', '"../x"', "export_suffix"),
        ('_dict": false', '_dict": {"low": {"val": ["nope"]}}', "no 'nope' in 'low'"),
        ('_dict": false', '_dict": {"low": {"val": ["low.00"], "test": ["low.00"]}}', "both val and test"),
        ('22050, "hop_length": 1024', '768000, "hop_length": 16', "the limit is a hop of"),
        ('"overlap": 1', '"overlap": 1.99', "by one hop or more"),
        ('"ready"}', '"ready",}', "not valid JSON.*line 10"),
    ],
)
def test_a_wrong_key_is_named(export, old, new, reason):
    with pytest.raises(UserError, match=reason):
        export(old, new)


def test_the_projects_own_split_is_followed_and_kept(export, tmp_path):
    (split := tmp_path / "project/train_val_test_dict.json").write_text(
        text := '{"low": {"val": ["low.03"]}}'
    )
    assert export()["labels_val"].tolist() == [1] * 3
    with pytest.raises(UserError, match="differs from custom"):
        export('_dict": false', '_dict": {"low": {"val": ["low.01"]}}')
    assert split.read_text() == text


def test_arrays_of_an_earlier_suffix_go_unless_the_user_has_changed_them(export, tmp_path):
    export()
    np.save(tmp_path / "project/arrays/mine.npy", [1])
    arrays = export('"ready"', '"other"')
    assert "mine" in arrays and "specs_train_other" in arrays and "specs_train_ready" not in arrays
    np.save(changed := tmp_path / "project/arrays/labels_val_other.npy", [7])
    with pytest.raises(UserError, match=r"labels_val_other\.npy may hold your work"):
        export()
    assert np.load(changed).tolist() == [7]


@pytest.fixture(scope="module")
def long_job(make_folder, tmp_path_factory):
    """A job that lasts long enough to be killed, and the files of an undisturbed run."""
    root = tmp_path_factory.mktemp("long")
    helpers.prepare(make_folder(root / "audio", 30, seconds=30), root / "out")
    yield root / "audio", contents(root / "out")
    shutil.rmtree(root)


def contents(out):
    return {file.name: hash(file.read_bytes()) for file in out.iterdir()}


def start(audio, out, home):
    command = [sys.executable, "-m", "helpers.cli", "prepare", audio, "--out", out]
    return subprocess.Popen(command, env={**os.environ, "SPECTROLAB_HOME": str(home)}, stderr=subprocess.PIPE)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_killed_at_any_stage_it_resumes_to_the_same_arrays(long_job, tmp_path):
    audio, expected = long_job
    spectrograms = "home/cache/spectrograms/[!.]*"
    stages = [
        ("SIGKILL", spectrograms, 5),
        ("SIGINT", spectrograms, 30),
        ("SIGTERM", "out/.*/specs*", 1),
        ("SIGKILL", "out/.*/specs*", 2),
    ]
    for name, pattern, count in stages:
        with start(audio, tmp_path / "out", tmp_path / "home") as process:
            while len(list(tmp_path.glob(pattern))) < count and process.poll() is None:
                time.sleep(0.002)
            process.send_signal(getattr(signal, name))
            assert b"Traceback" not in process.communicate(timeout=60)[1] and process.returncode != 0
        assert not list(tmp_path.glob("out/*.npy"))
    kept = {entry: entry.stat().st_mtime_ns for entry in tmp_path.glob(spectrograms)}
    assert start(audio, tmp_path / "out", tmp_path / "home").wait(120) == 0
    assert contents(tmp_path / "out") == expected
    assert len(kept) == 90 and all(entry.stat().st_mtime_ns == written for entry, written in kept.items())


def test_two_processes_share_a_cache(long_job, tmp_path):
    processes = [start(long_job[0], tmp_path / out, tmp_path / "home") for out in "ab"]
    assert [process.wait(120) for process in processes] == [0, 0]
    assert contents(tmp_path / "a") == contents(tmp_path / "b") == long_job[1]
