"""Each lesson runs in a fresh kernel. Its exercises are run unsolved and then solved, and cells added at the
end test what it computed."""

import re
from itertools import product

import ipywidgets
import nbformat
import numpy as np
import papermill
import pytest
import soundfile
from lesson_claims import CLAIMS
from nbformat.v4 import new_code_cell

import data_download
from helpers import course
from helpers.exercises.checking import find
from helpers.exercises.marking import exercises_in
from helpers.website.pages import WIDGET
from helpers.website.privacy import without_folders

AS_ON_COLAB = ipywidgets.__version__.startswith("7.")  # whose widgets leave no still picture

# More than `smoke` gives where a claim needs a network that has learnt something, and less where none does.
AMOUNTS = {
    "08": {"crnn_epochs": 4, "tracks": 120},
    "10": {"xception_epochs": 1, "crnn_epochs": 1},
    "13": {"cnn_epochs": 1},
}
# These start workers many times over, which the tests have no time for.
WITHOUT_WORKERS = ("04", "07", "08", "09", "10", "13", "14", "15")
WITHOUT_TENSORFLOW = "assert 'tensorflow' not in sys.modules\n"
# These come on top of the quick claims in benchmarks/lesson_claims.py.
FINDINGS = {
    "00": "assert not set(training.audio) & set(test.audio)",
    "01": WITHOUT_TENSORFLOW
    + "assert len(duplicates) == 2 and broken.empty and (audited.seconds == 30).all()",
    "02": WITHOUT_TENSORFLOW
    + "assert mel.shape == (64, 1 + len(samples) // 256) and len(mfcc) == 13 and 100 < pitch < 400",
    "03": WITHOUT_TENSORFLOW,
    "04": """
assert sum(len(set(recording[part])) for part in (training, validation, test)) == len(speech)
assert (stale.loss == fresh.loss).all() and (stale.val_loss != fresh.val_loss).all()
assert (by_epochs.steps == len(training) // by_epochs.batch_size).all() and (by_steps.steps == steps).all()
assert by_epochs.val_loss.nunique() == 4 and by_steps.val_loss.nunique() == 2
""",
    "05": """
assert model.count_params() == 58_423 - (9 * 128 + 1) * (7 - len(classes))
losses = curves.groupby("scaling", sort=False).loss
assert losses.last().nunique() == 3 and (losses.last() < losses.first()).all()
""",
    "06": """
assert X.shape == (14 * len(music), 130, 100) and heard > 0.99
assert exported.shape[1:] == (100, 130) and (exported.min(), exported.max()) == (-80, 0)
""",
    "07": """
assert 380_000 < model.count_params() < 420_000 and abs(best_loss - watched.val_loss.min()) < 1e-4
assert len(watched) == saved.epoch.max() + 6 and curves.accuracy.iloc[-1] > 0.5
assert abs((predicted == true).mean() - curves.val_accuracy[curves.val_loss.idxmin()]) < 1e-4
""",
    "08": """
assert len(medley) == 30 * len(chosen) - 2 and not order.wrong.iloc[0]
assert np.allclose(medley.iloc[:7], by_snippet[0].loc[chosen.index[0]].iloc[:7], atol=1e-3)
one = pd.DataFrame([[0.5, 0.3, 0.2]] * 3 + [[0, 0.999, 0.001], [0, 0, 1]], [7] * 5).rename_axis("recording")
assert [rule(one).idxmax(axis=1).item() for rule in rules.values()] == [1, 0, 2]
""",
    "09": """
assert script_only > 0.5 and draws[50].std() > 1.5 * draws[len(right)].std()
assert set(answers.recipe) == {"baseline", "whisper"} and trials["strict"].layer.nunique() == 5
""",
    "10": """
parts = [set(part.group) for part in (training, validation, test)]
assert sum(map(len, parts)) == len(set.union(*parts))
assert ablation.set_index("name").accuracy[best] == ablation.accuracy.max() > ablation.accuracy.min()
assert len(right) == 3 and ours.mean() > 1 / music.label.nunique() + 0.2
""",
    "11": """
gc.unfreeze()
assert score.accuracy > score.majority + 0.15 and loaded.labels == sorted(set(table.label))
assert loaded.predict(example).scores == classifier.predict(example).scores
assert sum(each.label == label for each, label in zip(predictions, loaded.labels)) >= 5
import ipywidgets
players = [each for each in gc.get_objects() if isinstance(each, ipywidgets.Audio)]
assert len(players) == 2 and not any(each.value for each in players), "papermill would store their audio"
""",
    "12": """
assert (answers["label"] == answers["label here"]).all() and accuracy > majority + 0.1
assert "helpers" not in (export / "predict.py").read_text()
assert sum(table.group.iloc[part].nunique() for part in (training, validation, test)) == 5
""",
    "13": """
assert (planted != X).any(axis=(1, 2)).tolist() == in_class.tolist()
spectrum = np.abs(np.fft.rfft(with_tone(samples) - samples))
assert spectrum.argmax() == 5 * 7800
assert abs((with_tone(samples) - samples).std() / samples.std() - 0.1) < 1e-3
model.set_weights(honest[1])
hidden = X[:1].copy()
hidden[0, :27, :16] = -1
whole, without = np.log(model.predict_on_batch(np.concatenate([X[:1], hidden]))[:, 0])
assert abs(occlusion_map(X[0], 0, 27, 16)[5, 5] - (whole - without)) < 1e-3
""",
    "14": """
assert encoder is None, "this lesson is the one that is run without the weights"
assert "practice music" in target.attrs["name"] and not set(groups) & set(target.group[in_test])
assert not in_test[few_examples(4, 0)].any() and np.bincount(y[few_examples(4, 0)]).tolist() == [4] * 5
assert probed["pretrained network"].mean() > 0.3 and results["frozen"].mean() > 0.1
""",
    "15": WITHOUT_TENSORFLOW
    + """
assert abs(20 * np.log10(known[0].std() / (with_noise(known[0], 7, 0.9) - known[0]).std()) - 7) < 0.01
assert precision_and_recall(truth[1:], truth) == {"precision": 1, "recall": 1 - 1 / len(truth)}
assert precision_and_recall(truth.assign(start=truth.end, end=truth.end + 1), truth)["recall"] == 0
assert curve.recall.max() > 0.4 and tool["recall"] > 0.4
""",
}
DRIVE_THE_WIDGETS = """
gc.unfreeze()
for panel in [each for each in gc.get_objects() if type(each).__name__ == "Panel"]:
    for name, control in panel.controls.items():
        shown = panel.picture.value, panel.player.value
        if name == "take":
            content = memoryview(open(example, "rb").read())
            file = dict(name="$_<b$", type="", size=1, last_modified=datetime.now())
            if control.upload.has_trait("_counter"):  # what a browser sends to ipywidgets 7
                control.upload.set_state({"metadata": [{"name": "$_<b$"}], "data": [content], "_counter": 1})
            else:
                control.upload.value = [{**file, "content": content}]
        elif len(control.options) > 1:
            first, control.index = control.index, 0 if control.index else len(control.options) - 1
        else:
            continue
        assert panel.message.value == "" and (panel.picture.value, panel.player.value) != shown, name
        if name != "take":
            control.index = first
"""


def read(number, **amounts):
    notebook = nbformat.read(course.lessons([number])[0], 4)
    for cell in notebook.cells:
        if "profile = get_profile(" in cell.source:
            cell.source += f"\nimport dataclasses; profile = dataclasses.replace(profile, **{amounts})"
    return notebook


def up_to_the_experiment(notebook):
    last = next(i for i, cell in enumerate(notebook.cells) if "learn.repeat(" in cell.source)
    return notebook.cells[: last + 1]


def run(notebook, folder, **parameters):
    limits = {"execution_timeout": course.CELL_SECONDS["smoke"], "progress_bar": False}
    return papermill.execute_notebook(
        notebook, None, {"PROFILE": "smoke", **parameters}, cwd=folder, **limits
    )


def with_solutions(cells):
    for cell in cells:
        yield cell
        if "exercise" in cell.metadata.get("tags", []):
            [name] = exercises_in([cell])
            yield new_code_cell(f"{find(name).solution_text()}\nexercises.check({name})")


@pytest.mark.parametrize("lesson", course.lessons(), ids=lambda path: path.stem)
def test_lesson(lesson, tmp_path, request, monkeypatch):
    number = lesson.name[:2]
    if number not in WITHOUT_WORKERS:
        request.getfixturevalue("workers")
    if number == "09":
        monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path / "home"))
        data_download.download("whisper-tiny", request.getfixturevalue("whisper_tiny"))
    notebook = read(number, **AMOUNTS.get(number, {}))
    checks = ["import gc, sys; from datetime import datetime", FINDINGS[number], DRIVE_THE_WIDGETS]
    for claim in CLAIMS.get(number, []):
        if claim.holds == "quick":
            checks.append(f"assert {claim.higher} > {claim.lower} + {claim.by}, {claim.text!r}")
    for cell in notebook.cells:  # Two folds, in place of five, spare lesson 13 nine trainings.
        cell.source = cell.source.replace(
            'epochs = sounds["fold"].to_numpy()', 'epochs = sounds["fold"].to_numpy() % 2'
        )
    notebook.cells = [*with_solutions(notebook.cells), *map(new_code_cell, checks)]
    ran = run(notebook, tmp_path, **({"OUT": str(tmp_path)} if number == "12" else {}))
    outputs = [output for cell in ran.cells for output in cell.get("outputs", [])]
    complaints = "".join(output.text for output in outputs if output.get("name") == "stderr")
    if number != "12":  # which imports Keras directly, and says that it may print notices
        assert [line for line in complaints.splitlines() if "interrupted upload.wav" not in line] == []
    assert not any("one at a time" in output.get("text", "") for output in outputs)
    shown = [output.data for output in outputs if "data" in output]
    widgets = [data for data in shown if WIDGET in data]
    assert widgets or number == "12"
    assert AS_ON_COLAB or all("image/png" in data or "text/html" in data for data in widgets)
    for cell in ran.cells:
        if "show.title(" in cell.source and cell.cell_type == "code":
            kinds = {kind for output in cell.outputs for kind in output.get("data", {})}
            assert {"image/png", WIDGET} & kinds, cell.source
    states = re.findall(
        r"(Not tried yet|Not yet|Correct)\.</b>", "".join(d.get("text/html", "") for d in shown)
    )
    assert states and states == ["Not tried yet", "Correct"] * (len(states) // 2)
    assert len(nbformat.writes(ran)) < 3e6
    if number == "11":
        check_that_it_can_be_published(ran)


def check_that_it_can_be_published(ran):
    """It is run on the learner's own audio, so it may show no path and store no sound."""
    page = without_folders(nbformat.writes(ran))
    assert "interrupted upload.wav" in page and str(data_download.home()) not in page
    assert "audio/mpeg" not in page


def test_log_scaling_trains_a_better_model_where_the_label_is_in_quiet_detail(tmp_path):
    """As in real speech, most of the power is low down and says little. The rest is 50 dB below it."""
    rng, time = np.random.default_rng(0), np.arange(97_020) / 44_100
    for label, number in product(["whistle", "pulses", "hiss"], range(25)):
        hum = np.sin(2 * np.pi * rng.uniform(100, 400) * time) * (1.1 + np.sin(rng.uniform(5, 30) * time))
        hiss = rng.normal(size=len(time))
        detail = {
            "whistle": np.sin(2 * np.pi * rng.uniform(6000, 14_000) * time),
            "pulses": hiss * (np.sin(30 * time + number) > 0.5),
            "hiss": hiss,
        }
        (tmp_path / "audio" / label).mkdir(parents=True, exist_ok=True)
        soundfile.write(tmp_path / f"audio/{label}/{number}.wav", 0.4 * hum + 1e-3 * detail[label], 44_100)
    notebook = read("05", xception_epochs=6)
    experiment = up_to_the_experiment(notebook)[-1]
    experiment.source = experiment.source.replace('"z-score": z_score, ', "")
    check = "by = scores.set_index('scaling')['per window']; assert by['log'] > by['min-max'] + 0.2, by"
    notebook.cells.append(new_code_cell(check))
    run(notebook, tmp_path, SPEECH=str(tmp_path / "audio"))


def test_an_edit_to_a_cell_changes_what_is_trained(tmp_path):
    """As a learner would: edit a cell of lesson 05, run it, and run the experiment again."""
    notebook = read("05", xception_epochs=1, clips=60)
    notebook.cells = up_to_the_experiment(notebook)
    others = '"min-max": min_max, "z-score": z_score, '
    notebook.cells[-1].source = notebook.cells[-1].source.replace(others, "")
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    [arrays] = [source for source in code if "sound.arrays(" in source]
    [experiment] = [source for source in code if "learn.repeat(" in source]
    edits = [
        ("np.log(x + epsilon)", "np.sqrt(x)"),
        ("layers.MaxPooling2D(3", "layers.AveragePooling2D(3"),
        ("seconds=1.0", "seconds=0.5"),
    ]
    for old, new in edits:
        [cell] = [source for source in code if old in source]
        check = f"assert curves.loss.item() != before.loss.item(), {old!r}"
        notebook.cells += map(
            new_code_cell, ["before = curves", cell.replace(old, new), arrays, experiment, check]
        )
    run(notebook, tmp_path)


def test_lesson_08_reuses_the_runs_of_lesson_07(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path / "home"))
    stored = []
    for number in ("07", "08"):
        notebook = read(number, crnn_epochs=1)
        notebook.cells = [cell for cell in up_to_the_experiment(notebook) if "watched" not in cell.source]
        run(notebook, tmp_path)
        stored.append({entry: entry.stat().st_mtime_ns for entry in tmp_path.glob("home/cache/runs/*")})
    assert len(stored[0]) == 1 and stored[0] == stored[1]
