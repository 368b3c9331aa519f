"""Downloads, against a server on loopback."""

import email.utils
import errno
import hashlib
import random
import re
import subprocess
import sys
import time

import pytest

from data_download import SOURCES, UserError, download, load, status, transfer, weights_path
from data_download.sources import Remote

ADDRESSES = [each.url for source in SOURCES.values() for mirrors in source.files.values() for each in mirrors]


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
    assert [headers["User-Agent"].split()[0] for _, headers in server.seen] == ["spectrolab"]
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
    assert not [file for file in data_home.rglob("*") if file.is_file() and file.stat().st_size > 99]


WEIGHTS = random.Random(0).randbytes(2**22)


@pytest.fixture
def offer_weights(server, amend):
    def offer(*replies, checksum=True):
        remote = Remote(server.offer(*replies), sha256(WEIGHTS) if checksum else None)
        amend("whisper-tiny", files={"model.safetensors": (remote,)})

    return offer


def starts(server):
    return [int(headers.get("Range", "bytes=0-")[6:-1]) / len(WEIGHTS) for _, headers in server.seen]


def test_a_download_goes_on_for_as_long_as_it_gains(server, offer_weights):
    offer_weights(*[("half", WEIGHTS)] * 4, WEIGHTS)
    download("whisper-tiny")
    assert weights_path("whisper-tiny").read_bytes() == WEIGHTS
    assert starts(server) == [0, 1 / 2, 3 / 4, 7 / 8, 15 / 16]


@pytest.mark.parametrize("failure", [404, ("whole", b"<html>Welcome to our wifi</html>")])
def test_a_later_command_goes_on_from_where_one_failed(server, offer_weights, data_home, failure):
    offer_weights(("half", WEIGHTS), failure, WEIGHTS)
    with pytest.raises(UserError, match=r"is kept|web page"):
        download("whisper-tiny")
    download("whisper-tiny")
    assert starts(server) == [0, 0.5, 0.5] and weights_path("whisper-tiny").read_bytes() == WEIGHTS
    assert not list(data_home.glob("models/*.unfinished"))


@pytest.mark.parametrize(
    ("then", "checksum", "expected"),
    [(("whole", WEIGHTS), True, WEIGHTS), (WEIGHTS[::-1], False, WEIGHTS[::-1])],
    ids=["the server ignores ranges", "the file has changed"],
)
def test_halves_that_do_not_belong_together_are_never_joined(offer_weights, then, checksum, expected):
    offer_weights(("half", WEIGHTS), then, checksum=checksum)
    download("whisper-tiny")
    assert sha256(weights_path("whisper-tiny").read_bytes()) == sha256(expected)


def test_retry_after_is_honoured_in_seconds_and_as_a_date(offer_weights, monkeypatch):
    pauses, date = [], email.utils.formatdate(time.time() + 100, usegmt=True)
    monkeypatch.setattr(time, "sleep", pauses.append)
    offer_weights((429, "7"), (503, date), WEIGHTS)
    download("whisper-tiny")
    assert pauses == pytest.approx([7, 100], rel=0.1)


def test_a_long_retry_after_is_passed_on(server, offer_weights):
    offer_weights((429, "3600"), WEIGHTS)
    with pytest.raises(UserError, match="again in 60 minutes"):
        download("whisper-tiny")
    assert len(server.seen) == 1


def test_hf_endpoint_names_a_mirror(server, amend, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server.offer(b"weights").replace("file0", ""))
    monkeypatch.setattr(transfer, "HUGGING_FACE", "http://127.0.0.1:9")
    amend("whisper-tiny", files={"model.safetensors": (Remote("http://127.0.0.1:9/file0"),)})
    assert (download("whisper-tiny") / "model.safetensors").read_bytes() == b"weights"


def test_every_address_in_a_repository_names_a_commit():
    addresses = [each for each in ADDRESSES if re.match(r"https://[\w.]*(huggingface|github)", each)]
    assert len(addresses) > 8 and all(re.search(r"/[0-9a-f]{40}[/.]", each) for each in addresses)


def test_full_disk_is_named(offer_emodb, emodb, monkeypatch):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    offer_emodb(emodb)
    monkeypatch.setattr(transfer.tqdm, "update", full)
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
