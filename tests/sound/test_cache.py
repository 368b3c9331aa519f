import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

from helpers import sound
from helpers.sound import recording
from helpers.sound.recording import read_all

SPECTROGRAM = sound.Spectrogram()


@pytest.fixture
def path(tmp_path, voice, monkeypatch):
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path / "home"))
    soundfile.write(tmp_path / "a.wav", voice(), 22_050)
    return tmp_path / "a.wav"


def values(path, spectrogram=SPECTROGRAM):
    return read_all([path], spectrogram)[0].read(0, 10**6)


def test_a_moved_file_is_not_decoded_again(path, monkeypatch):
    first = values(path)
    monkeypatch.setattr(recording, "_blocks_of", None)
    np.testing.assert_array_equal(values(path.rename(path.with_name("b.wav"))), first)


def test_a_changed_file_or_setting_is_never_stale(path, voice):
    first, stat = values(path), path.stat()
    soundfile.write(path, voice("high"), 22_050)
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert path.stat().st_size == stat.st_size
    assert values(path).sum(axis=0).argmax() > first.sum(axis=0).argmax()
    assert not np.allclose(values(path), values(path, sound.Spectrogram(window="hamming")))


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b"",
        lambda b: b[:5000],
        lambda b: b[:900] + bytes(50) + b[950:],
        lambda b: b[:-8] + b"\xff" * 4 + b[-4:],
    ],
)
def test_a_damaged_entry_is_recomputed(path, damage):
    first, entry = values(path), Path(read_all([path], SPECTROGRAM)[0].source)
    entry.write_bytes(damage(entry.read_bytes()))
    np.testing.assert_array_equal(values(path), first)


def test_the_audit_finds_twins_across_formats_and_names_problems(path, tmp_path, voice, capsys):
    soundfile.write(tmp_path / "twin.flac", soundfile.read(path, dtype="int16")[0], 22_050)
    soundfile.write(tmp_path / "other.wav", voice(seed=1), 22_050)
    soundfile.write(tmp_path / "quiet.wav", np.zeros(999), 22_050)
    (tmp_path / "empty.wav").touch()
    names = ["a.wav", "twin.flac", "other.wav", "quiet.wav", "empty.wav", "gone.wav"]
    table = pd.DataFrame({"path": [str(tmp_path / name) for name in names], "label": "a"})
    audited = sound.audit(table)
    assert audited["identical"].tolist() == [True, True, False, False, False, False]
    assert audited["problem"].tolist() == [
        "",
        "",
        "",
        "silent",
        "the file is empty",
        "No such file or directory",
    ]
    assert audited["seconds"][0] == 1.5
    assert len(sound.usable(table)) == 3 and "empty.wav: the file is empty" in capsys.readouterr().err
