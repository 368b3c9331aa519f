"""ESC-10 and ESC-50, in each layout that people have them in."""

import pytest

from data_download import choose, download, load
from data_download.sources import Remote

PRESENT = ["ESC-50-master/audio/1-100032-A-0.wav", "ESC-50-master/audio/5-9-B-41.wav"]
OTHER_CLASS = "ESC-50-master/audio/2-77-A-49.wav"


@pytest.mark.parametrize(
    "files",
    [
        [*PRESENT, OTHER_CLASS, "ESC-50-master/meta/esc50.csv"],
        ["ESC-10-master/001 - Dog bark/1-100032-A.ogg", "ESC-10-master/008 - Chainsaw/5-9-B.ogg"],
        ["101 - Dog/1-100032-A.ogg", "502 - Chainsaw/5-9-B.ogg", "510 - Hand saw/2-77-A.ogg"],
        ["dog/1-100032-A.ogg", "chainsaw/5-9-B.ogg"],
    ],
)
def test_every_layout_gives_the_same_esc10(files, pack):
    download("esc10", pack("esc.zip", files))
    table = choose("sounds")
    assert table.drop(columns="path").to_numpy().tolist() == [["dog", "fold 1", 1], ["chainsaw", "fold 5", 5]]
    assert table.attrs["name"] == "ESC-10 (partial)"


def test_esc50_is_downloaded_with_all_its_classes(pack, server, amend):
    archive = pack("esc.zip", [*PRESENT, OTHER_CLASS]).read_bytes()
    amend("esc50", files={"esc50.zip": (Remote(server.offer(archive)),)}, recordings=3)
    download("esc50")
    assert load("esc50")["label"].tolist() == ["dog", "hand_saw", "chainsaw"]


def test_whole_folds_are_named(pack, amend):
    amend("esc10", recordings=5)
    download("esc10", pack("esc", [f"{fold}-1-A-0.wav" for fold in (1, 2, 3, 4)]))
    assert load("esc10").attrs["name"] == "ESC-10, folds 1 to 4"
