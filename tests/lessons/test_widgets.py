import io
from datetime import datetime

import matplotlib
import numpy as np
import soundfile

import data_download
from helpers import show

matplotlib.use("agg")


def test_the_data_manager_imports_and_explains(tmp_path, monkeypatch, voice, capsys):
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path / "<home>"))
    (tmp_path / "ALL").mkdir()
    soundfile.write(tmp_path / "ALL/DC_a01.wav", voice(), 22_050)
    manager = show.DataManager()
    manager.name.value = "savee"
    manager.download.click()
    assert "regist" in capsys.readouterr().out and "partial" not in manager.status.value
    manager.path.value = f'"{tmp_path / "ALL"}"'
    manager.bring_in.click()
    assert len(data_download.load("savee")) == 1
    assert "partial" in manager.status.value and "<home>" not in manager.status.value


def test_a_bad_upload_is_named_as_text(classifier, table):
    panel = show.upload(classifier, table["path"][0], table)
    soundfile.write(silence := io.BytesIO(), np.zeros(999), 8000, format="WAV")
    for content, reason in [(b"words", "not audio"), (silence.getvalue(), "silent")]:
        file = {
            "name": "<i>.wav",
            "content": memoryview(content),
            "type": "",
            "size": 1,
            "last_modified": datetime.now(),
        }
        panel.controls["files"].value = [file]
        assert "&lt;i&gt;.wav" in panel.message.value and reason in panel.message.value


def test_the_browser_plays_a_short_excerpt_whatever_the_label(make_folder, tmp_path):
    table = data_download.load(make_folder(tmp_path / "a", 1, seconds=40)).assign(label=r"$\nonsense{$ {x}")
    panel = show.browser(table)
    assert 5.9 < soundfile.info(io.BytesIO(panel.player.value)).duration < 6.2
