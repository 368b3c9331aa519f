"""Imports from archives and folders, and the tables of the known sets."""

import errno
import hashlib
import io
import shutil
import stat
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
import soundfile

from data_download import UserError, archives, atomic_path, choose, download, load, status, weights_path
from data_download.sources import Remote

SAVEE = [
    f"AudioData/{speaker}/{code}{number:02}.wav"
    for speaker in ("DC", "JE", "JK", "KL")
    for code in ("a", "d", "f", "h", "n", "sa", "su")
    for number in range(1, 31 if code == "n" else 16)
]


@pytest.mark.parametrize("container", ["folder", "set.zip", "set.tar.gz"])
@pytest.mark.parametrize(
    ("name", "file", "facts"),
    [
        ("gtzan", "genres/blues/blues.00007.wav", ["blues"]),
        ("gtzan", "genres/rock/rock.00099.au", ["rock"]),
        ("gtzan", "Data/genres_original/hiphop/hiphop.00000.WAV", ["hiphop"]),
        ("savee", "AudioData/JE/sa07.wav", ["sadness", "JE", "sa07"]),
        ("savee", "ALL/DC_n25.wav", ["neutral", "DC", "su04"]),
        ("emodb", "emodb/wav/03a01Fa.wav", ["happiness", "03", "a01"]),
        ("ravdess", "Actor_07/03-01-06-01-02-01-07.wav", ["fearful", "07", "02"]),
    ],
)
def test_every_layout(pack, container, name, file, facts):
    folder, base = file.rsplit("/", 1)
    litter = [f"{folder}/._{base}", f"__MACOSX/{file}", "Info.txt", f"images/{Path(file).stem}.png"]
    download(name, pack(container, [file, *litter]))
    [[path, *found]] = load(name).to_numpy().tolist()
    assert found == facts
    assert Path(path).read_bytes() == f"RIFF {file}".encode()


def test_savee_has_87_sentences_of_which_three_are_in_every_emotion(pack):
    download("savee", pack("AudioData.zip", SAVEE))
    table = load("savee")
    assert (table.attrs["name"], len(table)) == ("SAVEE", 480)
    assert table.groupby("sentence").label.nunique().value_counts().to_dict() == {1: 72, 2: 12, 7: 3}


def test_partial_gtzan_with_its_lists(pack, lists):
    download("gtzan", pack("genres", ["pop/pop.00000.wav", "pop/pop.00001.wav", "jazz/jazz.00001.wav"]))
    download("gtzan-lists", pack("lists.zip", {f"GTZAN-master/{name}": text for name, text in lists.items()}))
    table = choose("music")
    assert table.attrs["name"] == "GTZAN-2 (partial)"
    assert list(table.group) == ["jazz.00001", "Zoë", "pop.00001"]
    assert list(table.split) == ["test", "train", ""]
    overview = status().set_index("name")
    assert list(overview.loc["gtzan", ["state", "recordings"]]) == ["partial", 3]
    assert list(overview.state[["gtzan-lists", "savee"]]) == ["ready", "missing"]


def test_wrong_lists_are_refused(pack, lists):
    with pytest.raises(UserError, match=r"index\.txt lists no GTZAN tracks"):
        download("gtzan-lists", pack("bad", {**lists, "index.txt": b"<html>"}))
    with pytest.raises(UserError, match=r"lacks train_filtered\.txt"):
        download("gtzan-lists", pack("few", ["index.txt"]))


def test_weights_are_imported_only_if_they_are_the_named_ones(pack, amend):
    checksum = f"sha256:{hashlib.sha256(b'tiny').hexdigest()}"
    amend("whisper-tiny", files={"model.safetensors": (Remote("", checksum),)})
    folder = pack("weights", {"model.safetensors": b"tiny", "base.safetensors": b"base"})
    download("whisper-tiny", folder)
    with pytest.raises(UserError, match=r"base\.safetensors.*wrong checksum"):
        download("whisper-tiny", folder / "base.safetensors")
    assert weights_path("whisper-tiny").read_bytes() == b"tiny"
    with pytest.raises(UserError, match="no weights at"):
        weights_path(str(folder / "absent"))


def test_mistakes_in_the_request(pack, tmp_path):
    with pytest.raises(UserError, match=r"is not GTZAN.*looks like savee"):
        download("gtzan", pack("AudioData.zip", SAVEE[:2]))
    with pytest.raises(UserError, match="does not exist"):
        download("gtzan", tmp_path / "absent.zip")
    with pytest.raises(UserError, match="Choose from: gtzan"):
        download("gtzam")
    with pytest.raises(UserError, match="spectrolab download ravdess"):
        choose("speech", "ravdess")


def test_home_can_be_moved_and_the_source_removed(pack, data_home, tmp_path, monkeypatch):
    source = pack("source", SAVEE[:3])
    download("savee", source)
    shutil.rmtree(source)
    monkeypatch.setenv("SPECTROLAB_HOME", str(data_home.rename(tmp_path / "möved")))
    paths = [Path(path) for path in choose("speech").path]
    assert len(paths) == 3 and all(path.is_file() and "möved" in path.parts for path in paths)


def test_a_later_import_adds_and_replaces_but_loses_nothing(pack, data_home):
    soundfile.write(wav := io.BytesIO(), [0.1] * 800, 8000, format="WAV")
    download("gtzan", pack("first", {"pop.00000.au": b"old", "pop.00001.wav": b"kept"}))
    download(
        "gtzan",
        pack("second", {"pop.00000.wav": wav.getvalue(), "pop.00001.wav": b"", "pop.00002.wav": b"more"}),
    )
    with pytest.raises(UserError, match=r"pop\.00000\.wav is not audio"):
        download("gtzan", pack("third", {"pop.00000.wav": b"<html>Sign in</html>"}))
    assert [Path(path).read_bytes() for path in load("gtzan").path] == [wav.getvalue(), b"kept", b"more"]
    assert [file.read_bytes() for file in data_home.glob("replaced/*/pop/*")] == [b"old"]


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space"), UserError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_interrupted_extraction_keeps_the_earlier_copy(pack, monkeypatch, failure, raised):
    download("savee", pack("good", SAVEE[:1]))
    archive = pack("AudioData.zip", SAVEE[:5])

    def interrupted(source, target):
        target.write(b"half")
        raise failure

    monkeypatch.setattr(shutil, "copyfileobj", interrupted)
    with pytest.raises(raised):
        download("savee", archive)
    assert [Path(path).read_bytes()[:4] for path in load("savee").path] == [b"RIFF"]


@pytest.mark.parametrize("container", ["set.zip", "set.tar.gz"])
@pytest.mark.parametrize("keep", [slice(0), slice(30), slice(300), slice(-4)])
def test_cut_off_archive(pack, container, keep):
    archive = pack(container, SAVEE[:40])
    archive.write_bytes(archive.read_bytes()[keep])
    with pytest.raises(UserError, match="cut off"):
        download("savee", archive)


@pytest.mark.parametrize("container", ["set.zip", "set.tar.gz"])
@pytest.mark.parametrize("entry", ["../../../out.wav", "..\\..\\..\\out.wav", "{tmp}/out.wav"])
def test_archive_cannot_write_outside(pack, tmp_path, container, entry):
    with pytest.raises(UserError, match="outside its folder"):
        download("savee", pack(container, [SAVEE[0], entry.format(tmp=tmp_path)]))
    assert not list(tmp_path.rglob("*.wav"))


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, "zip"])
def test_links_in_archives_are_refused(tmp_path, kind):
    archive = tmp_path / "archive"
    if kind == "zip":
        link = zipfile.ZipInfo(SAVEE[0])
        link.external_attr = stat.S_IFLNK << 16
        with zipfile.ZipFile(archive, "w") as opened:
            opened.writestr(link, str(tmp_path))
    else:
        link = tarfile.TarInfo(SAVEE[0])
        link.type, link.linkname = kind, str(tmp_path)
        with tarfile.open(archive, "w") as opened:
            opened.addfile(link)
    with pytest.raises(UserError, match="is a link"):
        download("savee", archive)


@pytest.mark.parametrize("container", ["set.zip", "set.tar.gz"])
@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_FILES"])
def test_archive_limits(pack, monkeypatch, container, limit):
    monkeypatch.setattr(archives, limit, 30)
    with pytest.raises(UserError, match="more than the limit"):
        download("savee", pack(container, SAVEE[:31]))


def test_atomic_path_replaces_on_success_only(tmp_path):
    target, plain = tmp_path / "new" / "scores.npy", tmp_path / "plain"
    with atomic_path(target) as temporary:
        temporary.write_text("good")
        assert temporary.suffix == ".npy" and not target.exists()
    with pytest.raises(ZeroDivisionError), atomic_path(target) as temporary:
        temporary.write_text("bad")
        raise ZeroDivisionError
    plain.touch()
    assert [file.read_text() for file in target.parent.iterdir()] == ["good"]
    assert target.stat().st_mode == plain.stat().st_mode


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, data_download as d; d.UserError, d.SOURCES, d.home; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas", "pooch"} & set(modules)
