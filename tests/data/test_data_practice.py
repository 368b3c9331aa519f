"""The synthetic practice sets."""

import hashlib
import subprocess
import sys
from collections import Counter
from pathlib import Path

import librosa
import numpy as np
import pytest
import soundfile
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from data_download import choose, load, status


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPECTROLAB_HOME", str(tmp_path_factory.mktemp("practice")))
        return {kind: choose(kind) for kind in ("speech", "music", "sounds")}


def digests(table):
    return [hashlib.sha256(Path(path).read_bytes()).digest() for path in table.path]


def mfcc_statistics(path):
    samples, rate = soundfile.read(path, dtype="float32")
    mfcc = librosa.feature.mfcc(y=samples, sr=rate, n_mfcc=20, n_fft=1024, hop_length=512)
    return np.concatenate([mfcc.mean(axis=1), mfcc.std(axis=1)])


@pytest.mark.parametrize(
    ("kind", "count", "rate", "shortest", "longest", "repeats"),
    [("speech", 336, 16_000, 1.5, 3, 0), ("music", 120, 22_050, 30, 30, 1), ("sounds", 300, 22_050, 5, 5, 0)],
)
def test_files(tables, kind, count, rate, shortest, longest, repeats):
    table = tables[kind]
    assert (table.attrs["name"], len(table)) == (f"synthetic practice {kind}", count)
    assert len(set(digests(table))) == count - repeats
    for path in table.path:
        with soundfile.SoundFile(path) as sound:
            assert (sound.samplerate, sound.channels, sound.subtype) == (rate, 1, "PCM_16")
            assert shortest <= sound.frames / rate <= longest
            assert 0.02 < np.abs(sound.read(dtype="float32")).max() < 0.99


def test_speech_is_scripted_like_savee(tables):
    table = tables["speech"]
    assert table.label.value_counts().idxmax() == "neutral"
    assert Counter(table.groupby("sentence").label.nunique()) == {6: 3, 1: 38}
    assert table.groupby("label").sentence.nunique().min() >= 5


def test_each_fold_of_sounds_has_every_class_and_its_own_sources(tables):
    table = tables["sounds"]
    assert table.groupby(["fold", "label"]).size().tolist() == [6] * 50
    assert set(table.groupby(table.path.str.replace(r"fold\d|[AB]\.wav", "", regex=True)).fold.nunique()) == {
        1
    }


@pytest.mark.parametrize("kind", ["speech", "music"])
def test_learnable_but_harder_for_an_unseen_group(tables, kind):
    table = tables[kind]
    features, labels = np.array([mfcc_statistics(path) for path in table.path]), list(table.label)
    model = make_pipeline(StandardScaler(), SVC(C=10))
    random = cross_val_score(model, features, labels, cv=StratifiedKFold(10, shuffle=True, random_state=0))
    unseen = cross_val_score(model, features, labels, groups=list(table.group), cv=StratifiedGroupKFold(6))
    assert 0.68 < random.mean() < 0.9
    assert 0.4 < unseen.mean() < random.mean() - 0.08


def test_two_processes_make_it_once_and_alike(tables):
    command = [
        sys.executable,
        "-c",
        "import data_download; assert len(data_download.load('practice-speech')) == 336",
    ]
    processes = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    messages = "".join(process.communicate(timeout=120)[1] for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert messages.count("Making") == 1
    assert digests(load("practice-speech")) == digests(tables["speech"])


def test_status_makes_nothing(data_home):
    overview = status()
    assert list(overview.columns) == ["name", "state", "recordings", "terms"]
    assert set(overview.state) == {"missing", "made on first use"}
    assert not data_home.exists()
