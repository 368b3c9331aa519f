import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import helpers
from data_download import UserError
from helpers import learn

FORMAT_1_SCORES = {"high": 0.3954, "low": 0.5985, "middle": 0.0061}


def rewritten(model, target, change):
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == "classifier.json":
                change(description := json.loads(content))
                content = json.dumps(description)
            new.writestr(name, content)
    return target


@pytest.mark.parametrize("name", ["fast", "baseline", "crnn", "xception", "whisper"])
def test_every_recipe_predicts_the_same_in_a_fresh_process(name, table, tmp_path, spectrolab, request):
    encoder = str(request.getfixturevalue("whisper_tiny")) if name == "whisper" else None
    [run] = learn.sweep(table, [replace(learn.get_recipe(name, encoder=encoder), epochs=1)])
    run.classifier.save(tmp_path / "saved")
    recording = run.split.test[0]
    done = spectrolab("predict", tmp_path / "saved", table["path"][recording], "--json")
    assert done.stderr == "" and [file.name for file in tmp_path.iterdir()] == ["saved"]
    assert json.loads(done.stdout)[0]["scores"] == pytest.approx(
        run.scores.loc[recording].mean().to_dict(), abs=1e-4
    )


def test_a_format_1_file_still_gives_its_scores(voice):
    """The file was trained on the tests' synthetic tones. Never write it again: add a migration instead."""
    stored = helpers.load(Path(__file__).with_name("format-1.model"))
    between = voice("low", 50) + voice("high", 50)
    assert stored.predict(between, 22_050).scores == pytest.approx(FORMAT_1_SCORES, abs=0.01)


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:9000] + bytes(99) + b[9099:]]
)
def test_a_damaged_file_is_named(trained, tmp_path, damage):
    (tmp_path / "bad").write_bytes(damage(trained[0].read_bytes()))
    with pytest.raises(UserError, match="bad is damaged"):
        helpers.load(tmp_path / "bad")


def test_a_newer_format_asks_for_an_upgrade(trained, tmp_path):
    with pytest.raises(UserError, match="format 2, from a newer spectrolab"):
        helpers.load(rewritten(trained[0], tmp_path / "new", lambda d: d.update(format=2)))


@pytest.mark.parametrize("change", [{"class_name": "Lambda"}, {"module": "elsewhere"}])
def test_only_plain_layers_load(trained, tmp_path, change):
    odd = rewritten(
        trained[0], tmp_path / "odd", lambda d: d["network"]["config"]["layers"][1].update(change)
    )
    with pytest.raises(UserError, match="plain layers"):
        helpers.load(odd)


def test_other_encoder_weights_are_refused(table, whisper_tiny, tmp_path):
    [run] = learn.sweep(table, [learn.get_recipe("whisper", encoder=str(whisper_tiny))])
    run.classifier.save(tmp_path / "saved")
    (tmp_path / "model.safetensors").write_bytes(b"other weights")
    with pytest.raises(UserError, match="other weights"):
        helpers.load(tmp_path / "saved", encoder=str(tmp_path))


def test_a_failed_save_keeps_the_old_file(classifier, tmp_path, monkeypatch):
    def half_written(path, content):
        path.write_text("half")
        raise OSError("the disk is full")

    (tmp_path / "saved").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", half_written)
    with pytest.raises(OSError, match="full"):
        classifier.save(tmp_path / "saved")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
