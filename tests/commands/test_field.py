"""A field worker's path: marked recordings in, then a report, and detections that other programs read."""

import csv
import json
import re
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile
from noises import hiss, hum_and_rumble, pink

import data_download
import helpers
from helpers import learn, sound
from helpers.cli import main
from helpers.sound import decode

RATE = 22_050
NAMES = {"high": "<b>owl</b>", "low": "=fox"}


def night(voice, seed, seconds=45):
    """Tones of a second in noise, and their marks. The middle pitch is nobody's call, and is not marked."""
    samples, marks = 0.02 * pink(seconds * RATE, RATE, np.random.default_rng(seed)), []
    for number, start in enumerate(range(2, seconds - 3, 5)):
        pitch = ("high", "low", "middle")[number % 3]
        samples[start * RATE : (start + 1) * RATE] += voice(pitch, 100 * seed + number, seconds=1)
        marks += [(start, start + 1, NAMES[pitch])] if pitch in NAMES else []
    return samples, marks


@pytest.fixture(scope="module")
def site(tmp_path_factory, voice):
    site = tmp_path_factory.mktemp("site")
    (site / "nights").mkdir()
    for seed in range(4):
        samples, marks = night(voice, seed)
        soundfile.write(site / f"nights/<i>{seed}.flac", samples, RATE)
        (site / f"nights/<i>{seed}.txt").write_text("".join("\t".join(map(str, m)) + "\n" for m in marks))
    options = ["--recipe", "light", "--background", "--out", site / "model", "--report", site / "report.html"]
    assert main(["train", *map(str, [site / "nights", *options])]) == 0
    return site


def test_excerpts_are_the_right_samples_from_one_decoding(site, monkeypatch, tmp_path):
    whole = sound.load_audio(file := site / "nights/<i>0.flac")
    np.testing.assert_array_equal(sound.load_audio(f"{file}#t=2.5,9"), whole[round(2.5 * RATE) : 9 * RATE])
    rows = [(30, 33), (1, 20), (2, 3), (44, 45.05), (44, 50), (60, 61)]
    (tmp_path / "a.csv").write_text(
        "path,start,end,label\n" + "".join(f"{file},{a},{b},x\n" for a, b in rows)
    )
    opened, real = [], decode.decode
    monkeypatch.setattr(decode, "decode", lambda stream: opened.append(stream) or real(stream))
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path))
    audited = sound.audit(data_download.load(tmp_path / "a.csv"))
    assert audited["seconds"].tolist() == [3, 19, 1, 1, 0, 0] and len(opened) == 1
    assert (
        audited["problem"].str.contains("not within the file's 45.0 s").tolist() == [False] * 4 + [True] * 2
    )


def test_a_recording_stays_on_one_side_and_its_background_avoids_the_marks(site):
    table = sound.with_background(data_download.load(site / "nights"))
    files = table["path"].str.partition("#t=")[0]
    for known, test in learn.Protocol("random").split(table):
        assert not set(files[known]) & set(files[test])
    times = table["path"].str.extract(r"#t=(.*),(.*)").astype(float).to_numpy()
    background = times[table["label"] == "background"]
    for start, end in times[table["label"] != "background"]:
        assert not ((background[:, 0] < end) & (start < background[:, 1])).any()
    assert (abs(background - [12, 13]).max(axis=1) < 0.2).sum() == 4, "the sound that nobody marked"


@pytest.mark.parametrize("mark", ["12.5\t12.5\towl", "12\t13\t"])
def test_a_mark_that_cannot_be_learnt_is_no_background_either(site, tmp_path, mark):
    shutil.copy(site / "nights/<i>0.flac", tmp_path / "a.flac")
    (tmp_path / "a.txt").write_text(f"2\t3\towl\n{mark}\n")
    table = sound.with_background(data_download.load(tmp_path))
    times = table["path"].str.extract(r"#t=(.*),(.*)").astype(float)
    assert len(table) > 5 and not ((times[0] < 12.5) & (times[1] > 12.5)).any()


def test_the_report_is_whole_offline_and_keeps_text_as_text(site):
    page = (site / "report.html").read_text(encoding="utf-8")
    assert len(re.findall("<h2>", page)) == 7 and ("holds audio excerpts" in page) == ("<audio" in page)
    assert "&lt;b&gt;owl" in page and "<b>owl" not in page and "<i>" not in page
    assert str(site) not in page and not re.search(r'(src|href)="(?!data:)', page)


def test_the_report_finds_a_wrong_label_and_spares_an_edited_page(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "tones")
    (tmp_path / "tones/high/high.03.wav").rename(tmp_path / "tones/low/stray.wav")
    shutil.copy(tmp_path / "tones/low/stray.wav", tmp_path / "tones/classless.wav")
    report = helpers.show.report(*helpers.train(tmp_path / "tones", "light", quiet=True))
    report.save(page := tmp_path / "report.html")
    suspects = page.read_text(encoding="utf-8").split("<h2>")[6]
    assert re.findall(r"<tr><td>(.*)", suspects) == ["low/stray.wav<td>low<td>high"]
    assert "data:audio/mpeg" in suspects and "data:audio" not in report._repr_html_()
    top = page.read_text(encoding="utf-8").split("<h2>The score")[0]
    assert "holds audio excerpts" in top and "classless.wav" in top and str(tmp_path) not in top
    page.write_text("my notes")
    assert main(["train", str(folder), "--out", str(tmp_path / "model"), "--report", str(page)]) == 1
    assert page.read_text() == "my notes" and not (tmp_path / "model").exists()


@pytest.fixture
def new_night(voice, tmp_path):
    """Long enough for several windows."""
    samples, marks = night(voice, 9, seconds=150)
    (tmp_path / "in").mkdir()
    soundfile.write(tmp_path / "in/new.wav", samples, RATE)
    return tmp_path / "in/new.wav", marks


def test_detect_lists_the_calls_in_every_format(site, new_night, tmp_path, capsys):
    file, marks = new_night
    (file.parent / "broken.wav").write_bytes(b"RIFF")
    command = ["detect", str(site / "model"), str(file.parent)]
    assert main([*command, "--json", "--audacity", str(tmp_path / "a"), "--raven", str(tmp_path / "r")]) == 1
    printed = capsys.readouterr()
    found = json.loads(printed.out)
    assert "broken.wav" in printed.err and list(found[0]) == ["path", "start", "end", "label", "probability"]
    assert [each["label"] for each in found] == [label for *_, label in marks]
    times = np.array([(each["start"], each["end"]) for each in found])
    np.testing.assert_allclose(times, [mark[:2] for mark in marks], atol=0.15)
    main([*command, "--csv"])
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [float(row["start"]) for row in rows] == times[:, 0].tolist() and rows[1]["label"] == "'=fox"

    formats = pytest.importorskip("crowsetta", reason="It needs Python 3.12.").formats
    raven = formats.bbox.Raven.from_file(tmp_path / "r/new.Table.1.selections.txt").to_bbox()
    audacity = formats.seq.AudSeq.from_file(tmp_path / "a/new.txt").to_seq().segments
    expected = [(each["start"], each["end"], each["label"]) for each in found]
    assert [(box.onset, box.offset, box.label) for box in raven] == expected
    assert [(each.onset_s, each.offset_s, each.label) for each in audacity] == expected


def test_corrected_labels_are_learnt_and_never_replaced(site, new_night, capsys):
    file, marks = new_night
    command = ["detect", str(site / "model"), str(file), "--audacity", str(file.parent)]
    assert main(command) == main(command) == 0
    assert data_download.load(file.parent)["label"].tolist() == [label for *_, label in marks]
    file.with_suffix(".txt").write_text("1\t2\tmine\n")
    assert main(command) == 1 and "may hold your work" in capsys.readouterr().err
    assert file.with_suffix(".txt").read_text() == "1\t2\tmine\n"


@pytest.mark.parametrize("noise", [hiss, pink, hum_and_rumble, lambda count, *_: np.zeros(count)])
@pytest.mark.parametrize("seconds", [0.01, 100])
def test_noise_alone_gives_nothing_whatever_the_threshold(noise, seconds):
    samples = 0.1 * noise(round(seconds * RATE), RATE, np.random.default_rng(1)) + 0.05
    without_background = helpers.load(Path(__file__).parents[1] / "learn/format-2-baseline.model")
    assert without_background.detect(samples, RATE, threshold=0).empty


def test_a_long_call_across_windows_is_one_event(site, voice):
    samples = 0.01 * pink(150 * RATE, RATE, np.random.default_rng(0))
    samples[42 * RATE : 64 * RATE] += voice("high", 5, seconds=22)
    found = helpers.load(site / "model").detect(samples, RATE, threshold=0)
    assert found[["start", "end"]].to_numpy() == pytest.approx(np.array([[42, 64]]), abs=0.15)


def test_memory_does_not_grow_with_the_night(site, voice, tmp_path):
    classifier, peaks = helpers.load(site / "model"), []
    samples = np.r_[night(voice, 1, seconds=10)[0], 0.02 * pink(50 * RATE, RATE, np.random.default_rng(0))]
    for minutes in (3, 20):
        soundfile.write(tmp_path / "long.wav", np.tile(samples, minutes), RATE)
        tracemalloc.start()
        assert len(classifier.detect(tmp_path / "long.wav")) == minutes
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]
