import base64
import io
import re
import time
from datetime import datetime

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
import soundfile

import data_download
from helpers import show

matplotlib.use("agg")


def send(upload, name, content):
    """As a browser does."""
    if upload.has_trait("_counter"):  # ipywidgets 7
        upload.set_state(
            {"metadata": [{"name": name}], "data": [memoryview(content)], "_counter": upload._counter + 1}
        )
    else:
        facts = {"name": name, "type": "", "size": 1, "last_modified": datetime.now()}
        upload.value = [{**facts, "content": memoryview(content)}]


def press(manager, button, path=""):
    manager.path.value = path
    button.click()
    manager.follower.join(60)
    return manager.message.value


def test_the_data_manager_imports_and_explains(tmp_path, monkeypatch, voice):
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path / "<home>"))
    (tmp_path / "ALL").mkdir()
    soundfile.write(tmp_path / "ALL/DC_a01.wav", voice(), 22_050)
    manager = show.DataManager()
    manager.name.value = "savee"
    message = press(manager, manager.download)
    assert "Failed" in message and "must register" in message and "partial" not in manager.status.value
    message = press(manager, manager.bring_in, "~Downloads/<x>.zip")
    assert "Failed" in message and "&lt;x&gt;.zip does not exist" in message and "Traceback" not in message
    assert "Done" in press(manager, manager.bring_in, f'"{tmp_path / "ALL"}"')
    assert len(data_download.load("savee")) == 1
    assert "partial" in manager.status.value and "<home>" not in manager.status.value


def test_cancel_stops_the_work_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path))
    manager = show.DataManager()
    manager.name.value = "practice-music"
    manager.download.click()
    while manager.follower.is_alive() and not list(tmp_path.rglob("*.wav")):
        time.sleep(0.01)
    assert manager.download.disabled
    assert "Cancelled" in press(manager, manager.cancel)
    assert not list(tmp_path.rglob("*.wav")) and not manager.download.disabled


def test_players_keep_their_relative_loudness(voice):
    page = show.players({"<loud>": voice(), "quiet": voice() / 10}).data
    loud, quiet = (
        soundfile.read(io.BytesIO(base64.b64decode(each)))[0] for each in re.findall(r'base64,(.*?)"', page)
    )
    assert 9 < loud.std() / quiet.std() < 11 and "&lt;loud&gt;" in page


@pytest.mark.parametrize("name", ["IMG_20260104_RECORDING_" * 5 + ".wav", "a long name " * 20])
def test_a_long_title_stays_inside_its_figure(name, table):
    with plt.rc_context(show.STYLE):
        figure = plt.figure()
        show.title(name, table)
        [box] = [text.get_window_extent() for text in figure.texts]
    plt.close(figure)
    assert box.x0 >= 0 and box.x1 <= figure.bbox.width


def test_a_bad_upload_is_named_as_text(classifier, table):
    panel = show.upload(classifier, table["path"][0], table)
    soundfile.write(silence := io.BytesIO(), np.zeros(999), 8000, format="WAV")
    for content, reason in [(b"words", "not audio"), (silence.getvalue(), "silent")]:
        send(panel.controls["take"].upload, "<i>.wav", content)
        assert "&lt;i&gt;.wav" in panel.message.value and reason in panel.message.value
        assert not panel.player.value


def test_the_browser_plays_a_short_excerpt_whatever_the_label(make_folder, tmp_path):
    table = data_download.load(make_folder(tmp_path / "a", 1, seconds=40)).assign(label=r"$\nonsense{$ {x}")
    panel = show.browser(table)
    assert 5.9 < soundfile.info(io.BytesIO(panel.player.value)).duration < 6.2


def test_the_recorder_keeps_uploads_and_never_replaces_or_loses_a_take(tmp_path, voice):
    (tmp_path / "clap").mkdir()
    (tmp_path / "clap/take-001.flac").write_bytes(b"mine")
    recorder = show.Recorder(tmp_path)
    _, keep, _ = recorder.review.children

    def upload(samples):
        soundfile.write(file := io.BytesIO(), samples, 22_050, format="FLAC")
        send(recorder.input.upload, "memo.flac", file.getvalue())
        return file.getvalue()

    upload(np.zeros(999))
    assert "silent" in recorder.message.value and recorder.review.layout.display == "none"
    content = upload(voice())
    for label in ("", "../<up>", "CON", ".hidden"):
        recorder.label.value = label
        keep.click()
        assert "✗" in recorder.message.value and "<up>" not in recorder.message.value
    recorder.label.value = " Clap"
    keep.click()
    keep.click()
    files = {file.relative_to(tmp_path).as_posix(): file.read_bytes() for file in tmp_path.glob("*/*")}
    assert files == {"clap/take-001.flac": b"mine", "clap/take-002.flac": content}
