import csv
import json
import struct
import tracemalloc

import numpy as np
import pytest
import soundfile
import soxr

from data_download import UserError
from helpers import sound
from helpers.cli import main
from helpers.sound import decoders

SOUNDFILE = [
    *[
        ("wav", "WAV", subtype)
        for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW")
    ],
    ("WAV", "WAVEX", "PCM_24"),
    ("wav", "RF64", "PCM_16"),
    ("w64", "W64", "PCM_16"),
    ("flac", "FLAC", "PCM_24"),
    ("mp3", "MP3", "MPEG_LAYER_III"),
    ("ogg", "OGG", "VORBIS"),
    ("opus", "OGG", "OPUS"),
    ("aiff", "AIFF", "PCM_16"),
    ("au", "AU", "PCM_16"),
    ("caf", "CAF", "PCM_16"),
    ("wav", "MP3", "MPEG_LAYER_III"),  # a suffix that lies
]


@pytest.fixture(scope="module", params=["low", "middle", "high"])
def clean(request, voice):
    return request.param, voice(request.param, seed=99, rate=48_000)


@pytest.mark.parametrize(("suffix", "container", "subtype"), SOUNDFILE)
def test_formats_give_the_clean_verdict(classifier, clean, tmp_path, suffix, container, subtype):
    soundfile.write(path := tmp_path / f"Ça va 音 1.{suffix}", clean[1], 48_000, subtype, format=container)
    assert classifier.predict(path).label == clean[0]
    assert len(sound.load_audio(path, rate=48_000)) == pytest.approx(len(clean[1]), abs=2400)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("a.m4a", "alac"), ("a.webm", "libopus"), ("a.aac", "aac")]
)
def test_phone_and_browser_files_do_too(classifier, clean, tmp_path, encode, name, codec):
    encode(tmp_path / name, clean[1], 48_000, codec)
    assert classifier.predict(tmp_path / name).label == clean[0]


@pytest.mark.parametrize(("rate", "channels", "gain"), [(8000, 1, 1), (96_000, 2, 0.003), (44_100, 6, 3)])
def test_any_rate_channels_and_loudness(classifier, clean, tmp_path, rate, channels, gain):
    samples = np.zeros((round(1.5 * rate), channels))
    samples[:, -1] = gain * soxr.resample(clean[1], 48_000, rate)
    soundfile.write(tmp_path / "a.wav", samples, rate, "FLOAT")
    assert classifier.predict(tmp_path / "a.wav").label == clean[0]


def test_a_constant_offset_changes_nothing(classifier, clean):
    expected = classifier.predict(clean[1], 48_000).scores
    assert classifier.predict(clean[1] + 0.05, 48_000).scores == pytest.approx(expected, abs=0.05)


def test_channels_in_opposite_phase_do_not_cancel(classifier, clean):
    assert classifier.predict(np.c_[clean[1], -clean[1]], 48_000).label == clean[0]


@pytest.mark.parametrize(
    "change",
    [
        lambda b: b[:36] + b"FLLR" + struct.pack("<I", 4044) + bytes(4044) + b[36:],
        lambda b: b[:40] + bytes(4) + b[44:],
        lambda b: b[:40] + b"\xff" * 4 + b[44:],
        lambda b: b"ID3\x03\0\0\0\0\0\x0a" + bytes(10) + b,
    ],
    ids=["an iPhone's extra chunk", "a length of zero", "a length too long", "a tag in front"],
)
def test_odd_wav_headers_give_the_same_samples(tmp_path, voice, change):
    soundfile.write(tmp_path / "clean.wav", voice(), 22_050)
    (tmp_path / "odd.wav").write_bytes(change((tmp_path / "clean.wav").read_bytes()))
    odd, plain = sound.load_audio(tmp_path / "odd.wav"), sound.load_audio(tmp_path / "clean.wav")
    assert len(plain) - len(odd) < 16  # libsndfile takes a tag's length off the end
    np.testing.assert_array_equal(odd, plain[: len(odd)])


def test_two_tagged_mp3s_joined_end_to_end_are_read_whole(tmp_path, voice, encode):
    encode(tmp_path / "a.mp3", voice(seconds=4), 22_050, "mp3")
    (tmp_path / "joined.mp3").write_bytes(((tmp_path / "a.mp3").read_bytes() + b"TAG" + bytes(125)) * 2)
    assert len(sound.load_audio(tmp_path / "joined.mp3")) / 22_050 == pytest.approx(8, abs=0.2)


def test_arrays_in_any_layout(classifier, voice):
    samples = voice("high", 99)
    expected = classifier.predict(samples, 22_050).scores
    for array in (
        np.c_[samples, samples],
        np.stack([samples] * 2),
        (samples * 32_000).astype(np.int16),
        samples.tolist(),
    ):
        assert classifier.predict(array, 22_050).scores == pytest.approx(expected, abs=0.01)
    for array, rate, reason in [
        (samples, None, "sample rate"),
        (samples * np.nan, 22_050, "NaN"),
        ([], 8000, "no samples"),
    ]:
        with pytest.raises(UserError, match=reason):
            classifier.predict(array, rate)


def test_very_short_audio_and_long_silences(classifier, voice):
    assert classifier.predict(voice("high", 99, seconds=0.2), 22_050).label == "high"
    assert classifier.predict(voice(seconds=0.005), 22_050).label in classifier.labels
    hush = np.random.default_rng(0).normal(0, 2e-5, 40 * 22_050)
    padded = classifier.predict(np.concatenate([hush, voice("high", 99), hush]), 22_050)
    assert padded.label == "high" and padded.timeline.index.tolist() == pytest.approx([40], abs=0.1)
    for silence in (hush, np.full(9999, 0.2)):
        assert (classifier.predict(silence, 22_050).label, classifier.predict(silence, 22_050).problem) == (
            None,
            "silent",
        )


def test_the_timeline_follows_the_audio(classifier, voice):
    timeline = classifier.predict(np.r_[voice("low", 99, 12), voice("high", 99, 12)], 22_050).timeline
    assert timeline.idxmax(axis=1).tolist() == ["low", "low", "high", "high"]


def test_memory_does_not_grow_with_length(classifier, voice, tmp_path):
    def peak(minutes):
        with soundfile.SoundFile(tmp_path / "long.wav", "w", 16_000, 1) as file:
            for _ in range(minutes):
                file.write(minute)
        tracemalloc.start()
        try:
            assert classifier.predict(tmp_path / "long.wav").label == "low"
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    minute = voice(seconds=60, rate=16_000)
    classifier.predict(minute, 16_000)  # The first prediction also compiles the network.
    assert peak(60) < 1.3 * peak(15)


def test_limits_are_refused_from_the_header(tmp_path, monkeypatch):
    monkeypatch.setattr(decoders, "mono", None)  # no sample may be read
    soundfile.write(tmp_path / "wide.wav", np.zeros((10, 65)), 8000)
    with soundfile.SoundFile(tmp_path / "long.wav", "w", 1000, 1, "PCM_U8") as file:
        file.write(np.zeros(25 * 3600 * 1000, np.int16))
    for name, reason in [("wide.wav", "65 channels; the limit is 64"), ("long.wav", "limit of 24 hours")]:
        with pytest.raises(UserError, match=f"{name}: .*{reason}"):
            sound.load_audio(tmp_path / name)


@pytest.fixture
def mixed(tmp_path, voice):
    (tmp_path / "in" / "deep" / "__MACOSX").mkdir(parents=True)
    soundfile.write(tmp_path / "in" / "deep" / "GOOD.FLAC", voice("high", 99), 22_050)
    soundfile.write(tmp_path / "in" / "quiet.wav", np.zeros(5000), 22_050)
    for litter in (".DS_Store", "._quiet.wav", "Thumbs.db", "notes.txt", "deep/__MACOSX/a.wav"):
        (tmp_path / "in" / litter).write_bytes(b"litter")
    return tmp_path / "in"


def test_each_bad_file_is_named_and_the_rest_are_done(trained, mixed, spectrolab):
    bad = {
        "empty.wav": b"",
        "page.mp3": b"<html>404</html>",
        "cut.flac": (mixed / "deep/GOOD.FLAC").read_bytes()[:300],
    }
    for name, content in bad.items():
        (mixed / name).write_bytes(content)
    done = spectrolab("predict", trained[0], mixed, mixed / "gone.wav", "--json")
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 4
    assert all(f"{name}: " in done.stderr for name in [*bad, "gone.wav"])
    assert [(row["label"], row["silent"]) for row in json.loads(done.stdout)] == [
        ("high", False),
        (None, True),
    ]


def test_table_and_csv_keep_names_as_text(trained, mixed, capsys, monkeypatch):
    monkeypatch.chdir(mixed)
    (mixed / "deep/GOOD.FLAC").rename("=1+1, é.flac")
    assert main(["predict", str(trained[0]), ".", "--csv"]) == 0
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [(row["path"], row["label"]) for row in rows] == [("'=1+1, é.flac", "high"), ("quiet.wav", "")]
    assert main(["predict", str(trained[0]), "."]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["high", "(silent)"]
