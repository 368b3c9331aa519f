"""Each lesson runs in a fresh kernel, with a last cell added that tests what it computed."""

import nbformat
import papermill
import pytest

import data_download
from helpers import course

WITHOUT_TENSORFLOW = "assert 'tensorflow' not in sys.modules\n"
FINDINGS = {
    "00": "assert scores.accuracy[0] > scores.majority[0] + 0.15 and len(verdicts) == len(run.split.test)",
    "01": WITHOUT_TENSORFLOW + "assert len(twins) == 2 and broken.empty and (audited.seconds == 30).all()",
    "02": WITHOUT_TENSORFLOW
    + "assert abs(difference).max() < 0.1 and mel.shape == (1 + len(samples) // 256, 64)",
    "03": WITHOUT_TENSORFLOW + "assert gap < 1e-5 and images['log'].mean() > 10 * images['min-max'].mean()",
    "04": """
assert len(final) == 4 and len(by_steps) == 2 and len(history.epoch) == 5
assert history.history["loss"][-1] < history.history["loss"][0]
assert final.val_accuracy.between(0.05, 0.9).all()
assert [(r.recipe.batch_size, r.recipe.steps_per_epoch) for r in step_runs] == [(5, 8), (25, 8)]
""",
    "05": """
assert model.count_params() == 58_423 - (9 * 128 + 1) * (7 - len(labels))
losses = epochs.groupby("scaling").loss
assert list(scores.recipe) == ["min-max", "z-score", "log"] and (losses.last() < losses.first()).all()
""",
    "06": """
assert len(snippets) == 14 * len(music) and shuffled.mean() > by_track.mean() + 0.05
assert exported.shape[1:] == (100, 130) and (exported.min(), exported.max()) == (-80, 0)
""",
    "07": """
assert 380_000 < model.count_params() < 420_000 and history.history["loss"][-1] < history.history["loss"][0]
assert (last := runs[0].history.iloc[-1]).accuracy > 0.5 and last.precision > last.recall
""",
    "08": """
assert len(jingle.timeline) == 8 and len(medley.timeline) > 160 and len(heard) == 24
assert np.allclose(jingle.timeline.iloc[:7], run.scores.loc[test.index[0]].iloc[:7], atol=1e-3)
assert rivals["one 3 s snippet"].mean() > 0.3
""",
    "09": """
rungs = ladder.groupby("split", sort=False).accuracy.mean()
assert rungs.iloc[0] > rungs.iloc[1] > max(rungs.iloc[2:]) and script_only > 0.5
assert draws[50].std() > 1.5 * draws[len(right)].std()
assert set(scores.recipe) == {"baseline", "whisper"} and trials.layer.nunique() == 5
""",
    "10": """
assert learn.results(rehearsal).recipe.nunique() == 5 and low < high
assert not set(rehearsal[0].split.test) & set(runs[0].split.test)
assert learn.results(runs).eval("accuracy > majority").all() and scores.eval("accuracy > majority").all()
assert encoder is None, "this lesson is the one that is run without the weights"
""",
    "11": """
assert score.accuracy > score.majority + 0.15 and loaded.labels == sorted(set(table.label))
assert loaded.predict(example).scores == classifier.predict(example).scores
assert sum(each.label == label for each, label in zip(predictions, loaded.labels)) >= 5
""",
}
DRIVE_THE_WIDGETS = """
gc.unfreeze()
panels = [each for each in gc.get_objects() if type(each).__name__ == "Panel" and each.controls]
assert panels
for panel in panels:
    for name, control in panel.controls.items():
        shown = panel.picture.value
        if name == "files":
            content = memoryview(open(example, "rb").read())
            control.value = [dict(name="$_<b$", content=content, type="", size=1,
                last_modified=datetime.now())]
        elif len(control.options) > 1:
            first, control.index = control.index, 0 if control.index else len(control.options) - 1
        else:
            continue
        assert panel.message.value == "" and panel.picture.value != shown, name
        if name != "files":
            control.index = first
"""


@pytest.mark.parametrize("lesson", course.lessons(), ids=lambda path: path.stem)
def test_lesson(lesson, tmp_path, request, monkeypatch):
    number = lesson.name[:2]
    if number == "09":
        monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path / "home"))
        data_download.download("whisper-tiny", request.getfixturevalue("whisper_tiny"))
    notebook = nbformat.read(lesson, 4)
    notebook.cells += map(
        nbformat.v4.new_code_cell,
        ["import gc, sys; from datetime import datetime", FINDINGS[number], DRIVE_THE_WIDGETS],
    )
    limits = {"execution_timeout": course.CELL_SECONDS["smoke"], "progress_bar": False}
    ran = papermill.execute_notebook(notebook, None, {"PROFILE": "smoke"}, cwd=tmp_path, **limits)
    outputs = [output for cell in ran.cells for output in cell.get("outputs", [])]
    complaints = "".join(output.text for output in outputs if output.get("name") == "stderr")
    assert [line for line in complaints.splitlines() if "interrupted upload.wav" not in line] == []
    shown = [output.data for output in outputs if "data" in output]
    widgets = [data for data in shown if course.WIDGET in data]
    assert widgets and all("image/png" in data or "text/html" in data for data in widgets)
    for cell in ran.cells:
        if "show.title(" in cell.source and cell.cell_type == "code":
            assert any("image/png" in output.get("data", {}) for output in cell.outputs), cell.source
    assert sum("Not tried yet" in data.get("text/html", "") for data in shown) >= 2
    assert len(nbformat.writes(ran)) < 3e6
