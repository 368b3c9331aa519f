import json
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import helpers
from data_download import UserError
from helpers import learn, sound
from helpers.backend import keras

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
    estimator = learn.get_recipe(name, encoder=encoder)
    estimator.set_params(**{key: 1 for key in estimator.get_params() if key.endswith("epochs")})
    learn.Classifier(estimator.fit(table, table["label"])).save(tmp_path / "saved")
    done = spectrolab("predict", tmp_path / "saved", table["path"][0], "--json")
    [notice] = done.stderr.splitlines()  # It was fitted without `train`.
    assert "not learnt what unknown" in notice and [file.name for file in tmp_path.iterdir()] == ["saved"]
    expected = dict(zip(estimator.classes_, estimator.predict_proba(table[:1])[0], strict=True))
    assert json.loads(done.stdout)[0]["scores"] == pytest.approx(expected, abs=1e-4)


def through(layer):
    def build(shape, classes):
        x = layer(inputs := keras.Input(shape))
        x = keras.layers.GlobalAveragePooling1D()(x)
        return keras.Model(inputs, keras.layers.Dense(classes, activation="softmax")(x))

    return build


def without_input(shape, classes, units):
    stack = [keras.layers.Flatten(), keras.layers.Dense(units), keras.layers.Dense(classes, "softmax")]
    return keras.Sequential(stack)


@pytest.mark.parametrize(
    ("parameters", "obstacle"),
    [
        ({"model": through(lambda x: keras.layers.Lambda(lambda y: 2 * y)(x))}, "plain layers"),
        ({"model": through(lambda x: keras.layers.GaussianNoise(0.1)(x))}, "GaussianNoise"),
        ({"model": through(lambda x: keras.layers.MultiHeadAttention(1, 4)(x, x))}, "MultiHeadAttention"),
        ({"scaling": lambda power: power**0.1}, "can hold no code"),
        ({"scaling": partial(sound.log_scale, epsilon=1e-3)}, None),
        ({"slicing": sound.Slicing(2)}, None),
    ],
)
def test_any_network_works_and_train_says_first_if_it_cannot_be_saved(
    parameters, obstacle, table, tmp_path, voice, capfd, monkeypatch
):
    monkeypatch.setattr("helpers.learn.own_audio.tell", print)  # to see it in order with the report
    estimator = learn.SnippetNetwork(**{"model": partial(without_input, units=4), "epochs": 1, **parameters})
    classifier, _ = helpers.train(table, estimator)
    first_line = capfd.readouterr().out.splitlines()[0]
    expected = classifier.predict(voice(seconds=5), 22_050)
    assert sum(expected.scores.values()) == pytest.approx(1, abs=1e-5)
    if obstacle:
        assert obstacle in first_line
        with pytest.raises(UserError, match=obstacle):
            classifier.save(tmp_path / "saved")
    else:
        assert "usable recordings" in first_line
        classifier.save(tmp_path / "saved")
        assert (
            helpers.load(tmp_path / "saved")
            .predict(voice(seconds=5), 22_050)
            .timeline.equals(expected.timeline)
        )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("baseline", [0.67892, 0.08345, 0.23763]),
        ("whisper", [0.32046, 0.33082, 0.34873]),
        ("xception", [0.28008, 0.34186, 0.37807]),
    ],
)
def test_format_1_files_of_other_recipes_give_their_probabilities(name, expected, voice, tmp_path, request):
    """The files and their probabilities are from the release that introduced the format."""
    encoder = str(request.getfixturevalue("whisper_tiny")) if name == "whisper" else None
    stored = helpers.load(Path(__file__).with_name(f"format-1-{name}.model"), encoder=encoder)
    stored.save(tmp_path / "again")
    samples = np.r_[voice("low", 50, 5) + voice("high", 50, 5), voice("middle", 51, 4)]
    for each in (stored, helpers.load(tmp_path / "again")):
        assert list(each.predict(samples, 22_050).scores.values()) == pytest.approx(expected, abs=1e-3)


def test_a_format_1_file_still_gives_its_scores(voice):
    """The file was trained on the tests' synthetic tones. Never write it again: add a migration instead."""
    stored = helpers.load(Path(__file__).with_name("format-1.model"))
    between = voice("low", 50) + voice("high", 50)
    assert stored.predict(between, 22_050).scores == pytest.approx(FORMAT_1_SCORES, abs=0.01)


@pytest.mark.parametrize(
    ("name", "expected"), [("fast", [0.49358, 0.33094, 0.17548]), ("baseline", [0.3752, 0.30409, 0.32071])]
)
def test_format_2_files_give_their_probabilities(name, expected, voice):
    """Never write these files again either. Four seconds of hiss come first, and must not vote."""
    stored = helpers.load(Path(__file__).with_name(f"format-2-{name}.model"))
    hiss = np.random.default_rng(0).normal(0, 1e-3, 88_200)
    samples = np.r_[hiss, voice("low", 50, 5) + voice("high", 50, 5), voice("middle", 51, 4)]
    assert list(stored.predict(samples, 22_050).scores.values()) == pytest.approx(expected, abs=1e-3)


def test_a_format_4_file_gives_its_probabilities(voice, whisper_tiny):
    """Never write this file again either."""
    stored = helpers.load(Path(__file__).with_name("format-4-whisper.model"), encoder=str(whisper_tiny))
    samples = np.r_[voice("low", 50, 5) + voice("high", 50, 5), voice("middle", 51, 4)]
    scores = stored.predict(samples, 22_050).scores
    assert scores == pytest.approx({"high": 0.18552, "low": 0.45054, "middle": 0.36394}, abs=1e-3)


def test_a_format_5_file_gives_its_probabilities(voice):
    """Never write this file again either."""
    stored = helpers.load(Path(__file__).with_name("format-5-fast.model"))
    samples = np.r_[voice("low", 50, 5) + voice("high", 50, 5), voice("middle", 51, 4)]
    scores = stored.predict(samples, 22_050).scores
    assert scores == pytest.approx({"high": 0.09634, "low": 0.41318, "middle": 0.49047}, abs=1e-3)


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:9000] + bytes(99) + b[9099:]]
)
def test_a_damaged_file_is_named(trained, tmp_path, damage):
    (tmp_path / "bad").write_bytes(damage(trained[0].read_bytes()))
    with pytest.raises(UserError, match="bad is damaged"):
        helpers.load(tmp_path / "bad")


def test_a_newer_format_asks_for_an_upgrade(trained, tmp_path):
    with pytest.raises(UserError, match="format 6, from a newer spectrolab"):
        helpers.load(rewritten(trained[0], tmp_path / "new", lambda d: d.update(format=6)))


@pytest.mark.parametrize("switched_on", [False, True])
def test_options_of_a_newer_keras_matter_only_if_they_are_on(
    trained, classifier, tmp_path, voice, switched_on
):
    def add_options(description):
        last = description["network"]["config"]["layers"][-1]["config"]
        last.update(novelty=switched_on, novelty_rate=0.99)
        last["kernel_initializer"]["config"].update(new_axes=None)

    newer = rewritten(trained[0], tmp_path / "newer", add_options)
    if switched_on:
        with pytest.raises(UserError, match=r"needs a newer Keras.*novelty"):
            helpers.load(newer)
    else:
        assert (
            helpers.load(newer).predict(voice(), 22_050).scores == classifier.predict(voice(), 22_050).scores
        )


@pytest.mark.parametrize("change", [{"class_name": "Lambda"}, {"module": "elsewhere"}])
def test_only_plain_layers_load(trained, tmp_path, change):
    odd = rewritten(
        trained[0], tmp_path / "odd", lambda d: d["network"]["config"]["layers"][1].update(change)
    )
    with pytest.raises(UserError, match="plain layers"):
        helpers.load(odd)


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d["recipe"]["features"].update(n_fft=2**28),
        lambda d: d["recipe"]["features"].update(n_mels=10**6),
        lambda d: d["recipe"]["features"].update(rate=768_000, hop=1),
        lambda d: d["recipe"]["slicing"].update(seconds=1e-6),
        lambda d: d["recipe"].update(crop=10**9),
        lambda d: d["network"]["config"]["layers"][-1]["config"].update(units=10**9),
        lambda d: d["network"]["config"]["layers"][0]["config"].update(batch_shape=[None, 10**6, 10**6]),
    ],
)
def test_a_size_past_its_limit_is_refused_at_once(trained, tmp_path, change):
    with pytest.raises(UserError, match=r"huge: .*(limit|from .* to )"):
        helpers.load(rewritten(trained[0], tmp_path / "huge", change))


def test_other_encoder_weights_are_refused(table, whisper_tiny, tmp_path):
    classifier, _ = helpers.train(table, "whisper", encoder=str(whisper_tiny), quiet=True)
    classifier.save(tmp_path / "saved")
    (tmp_path / "model.safetensors").write_bytes(b"other weights")
    with pytest.raises(UserError, match="other weights"):
        helpers.load(tmp_path / "saved", encoder=str(tmp_path))


def test_a_failed_save_keeps_the_old_file(classifier, tmp_path, monkeypatch):
    def half_written(path, content):
        path.write_text("half")
        raise OSError("the disk is full")

    classifier.save(tmp_path / "saved")
    old = (tmp_path / "saved").read_bytes()
    monkeypatch.setattr(Path, "write_bytes", half_written)
    with pytest.raises(OSError, match="full"):
        classifier.save(tmp_path / "saved")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [old]
