"""Downloads, against a server on loopback."""

import errno
import hashlib
import subprocess
import sys

import pooch
import pytest

from data_download import UserError, download, load, status, transfer, weights_path
from data_download.sources import Remote


def sha256(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def state(name):
    return status().set_index("name").state[name]


@pytest.fixture
def emodb(pack):
    return pack("emodb.zip", ["emodb/wav/03a01Fa.wav", "emodb/wav/08b02Wb.wav"]).read_bytes()


@pytest.fixture
def offer_emodb(server, amend, emodb):
    def offer(*replies):
        url = server.offer(*replies)
        amend("emodb", recordings=2, files={"emodb.zip": (Remote(url, sha256(emodb)),)})
        return url

    return offer


def test_download_names_the_project_shows_terms_and_happens_once(server, offer_emodb, emodb, capsys):
    offer_emodb(emodb)
    download("emodb")
    download("emodb")
    assert load("emodb").attrs["name"] == "EmoDB"
    assert [agent.split()[0] for _, agent in server.seen] == ["spectrolab"]
    out, err = capsys.readouterr()
    assert not out and "CC BY 4.0" in err and "Burkhardt" in err and "100%" in err


def test_passing_failures_are_retried(server, offer_emodb, emodb):
    offer_emodb(503, "cut", emodb)
    download("emodb")
    assert (state("emodb"), len(server.seen)) == ("ready", 3)


@pytest.mark.parametrize(
    ("reply", "cause", "attempts"),
    [
        (404, "answered 404", 1),
        (429, "answered 429", 3),
        ("cut", "broke before the end", 3),
        ("stall", "timed out", 3),
        (b"\n<!DOCTYPE html><title>Sign in</title>", "web page", 1),
        (b"PK something else", "wrong checksum", 1),
    ],
)
def test_failure_is_explained_and_leaves_nothing(
    server, offer_emodb, data_home, monkeypatch, reply, cause, attempts
):
    if reply == "stall":
        monkeypatch.setattr(transfer, "TIMEOUT_SECONDS", 0.2)
    url = offer_emodb(reply)
    with pytest.raises(UserError, match=cause) as raised:
        download("emodb")
    assert url in str(raised.value) and "--from" in str(raised.value)
    assert len(server.seen) == attempts
    assert not [entry for entry in (data_home / "data").iterdir() if entry.suffix != ".lock"]


def test_full_disk_is_named(offer_emodb, emodb, monkeypatch):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    offer_emodb(emodb)
    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", full)
    with pytest.raises(UserError, match="disk is full"):
        download("emodb")


def test_killed_download_is_not_finished_and_can_be_repeated(server, offer_emodb, emodb, data_home):
    url = offer_emodb("stall", emodb)
    script = (
        "import sys; from data_download import SOURCES, download, sources;"
        "SOURCES['emodb'].files['emodb.zip'] = (sources.Remote(sys.argv[1]),); download('emodb')"
    )
    with subprocess.Popen([sys.executable, "-c", script, url]) as process:
        started = server.stalled.wait(30)
        process.kill()
    assert started and state("emodb") == "missing"
    download("emodb")
    assert state("emodb") == "ready"
    assert not list(data_home.glob("data/*.incomplete"))


def test_gtzan_tries_mirrors_in_turn_and_survives_losing_its_lists(server, amend, pack, lists, capsys):
    archive = pack("genres.tar.gz", ["genres/pop/pop.00000.wav", "genres/jazz/jazz.00000.wav"]).read_bytes()
    mirrors = tuple(Remote(server.offer(reply)) for reply in (403, b"not an archive", archive))
    amend("gtzan", recordings=2, files={"gtzan": mirrors})
    files = {name: (Remote(server.offer(text), sha256(text)),) for name, text in lists.items()}
    files["test_filtered.txt"] = (Remote(server.offer(404, lists["test_filtered.txt"])),)
    amend("gtzan-lists", files=files)

    download("gtzan")
    assert list(load("gtzan").columns) == ["path", "label"]
    assert "spectrolab download gtzan-lists" in capsys.readouterr().err
    download("gtzan")
    assert list(load("gtzan").split) == ["validation", "train"]


def test_weights_are_fetched_only_on_request(server, amend):
    amend(
        "whisper-tiny", files={"model.safetensors": (Remote(server.offer(b"weights"), sha256(b"weights")),)}
    )
    with pytest.raises(UserError, match="spectrolab download whisper-tiny"):
        weights_path("whisper-tiny")
    assert not server.seen
    folder = download("whisper-tiny")
    file = weights_path("whisper-tiny")
    assert file.read_bytes() == b"weights"
    assert weights_path(str(folder)) == weights_path(str(file)) == file


def test_savee_guides_through_registration():
    for action in (download, load):
        with pytest.raises(UserError, match=r"(?s)Register at .*savee --from"):
            action("savee")
