import ast
import re

import copies
import nbformat
import pytest

from helpers import course
from helpers.exercises.marking import exercises_in

LESSONS = {path.stem: nbformat.read(path, 4) for path in course.lessons()}
GLOSSARY = nbformat.read(course.NOTEBOOKS / "glossary.ipynb", 4).cells[0].source


def prose(name):
    """A lesson's text without its code, formulas, tags and addresses."""
    text = "\n".join(cell.source for cell in LESSONS[name].cells if cell.cell_type == "markdown")
    return re.sub(r"(?s)```.*?```|`[^`]*`|\$\$.*?\$\$|\$[^$]*\$|<[^>]*>|\]\([^)]*\)", " ", text)


def code(name):
    return [cell for cell in LESSONS[name].cells if cell.cell_type == "code"]


@pytest.mark.parametrize("name", LESSONS)
def test_no_other_cell_needs_an_exercise_or_gives_its_answer(name):
    others = [
        ast.parse(cell.source) for cell in code(name) if "exercise" not in cell.metadata.get("tags", [])
    ]
    nodes = [node for tree in others for node in ast.walk(tree)]
    own = set(exercises_in(LESSONS[name].cells))
    used = {getattr(node, "id", None) or getattr(node, "name", None) for node in nodes}
    assert len(own) >= 2 and not used & own


@pytest.mark.parametrize("name", LESSONS)
def test_each_term_in_italics_is_in_the_glossary(name):
    entries = re.findall(r"(?m)^\| (.*?) \|", GLOSSARY.lower())
    known = {term.strip() for entry in entries for term in re.split(r"[()]", entry)}
    terms = re.findall(r"\*([^*\n]+)\*", re.sub(r"\*\*.*?\*\*", "", prose(name)).lower())
    assert terms and [term for term in terms if not {term, term[:-1], term[:-2]} & known] == []


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_explains_in_the_fields_words(name):
    assert 1200 <= len(re.findall(r"\w\S*", prose(name))) <= 2000
    everything = " ".join(cell.source for cell in LESSONS[name].cells)
    private = r"verdict|twin|fingerprint|rehears|parted|flat epoch|sum up|\bsettings\b"
    assert re.findall(private, everything.lower()) == []


@pytest.mark.parametrize("name", LESSONS)
def test_each_question_has_one_right_answer(name):
    [cell] = [cell for cell in LESSONS[name].cells if "## Questions" in cell.source]
    questions = [part for part in cell.source.split("\n**") if "<details>" in part]
    assert len(questions) >= 2
    assert all(each.count("✓ Right") == 1 and "✗ Not quite" in each for each in questions)


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_has_the_house_style(name):
    cells, following = LESSONS[name].cells, [*LESSONS][[*LESSONS].index(name) + 1 :][:1]
    assert max(len(cell.source.splitlines()) for cell in code(name)) <= 40
    assert re.search(r"\*\*\d+ minutes", cells[1].source) and "**Objectives**" in cells[1].source
    assert cells[0].metadata.copy_of == ["tools/colab_cell.py"] and cells[0].metadata.tags == ["colab"]
    assert "## Key points" in cells[-1].source and all(f"]({n}.ipynb)" in cells[-1].source for n in following)
    assert "## Challenge" in cells[-1].source and "## Further reading" in cells[-1].source
    assert all(cell.get("attachments") for cell in cells if "figure_of" in cell.metadata), (
        "Run tools/figures.py."
    )
    assert code(name)[1].metadata.tags == ["parameters"] and not any(cell.outputs for cell in code(name))


def test_the_articles_lessons_seldom_name_a_helper():
    text = "\n".join(cell.source for name in list(LESSONS)[2:9] for cell in LESSONS[name].cells)
    assert len(re.findall(r"\b(learn|sound)\.\w", text)) <= 25


@pytest.mark.parametrize("path", course.lessons(), ids=lambda path: path.stem)
def test_no_copy_has_drifted_from_its_original(path):
    assert copies.refresh(nbformat.read(path, 4)) == [], "Edit the original, and run tools/copies.py."


def test_a_drift_is_noticed():
    notebook = nbformat.read(course.lessons(["07"])[0], 4)
    [cell] = [cell for cell in notebook.cells if "GRU(128)" in cell.source]
    cell.source = cell.source.replace("GRU(128)", "GRU(64)")
    assert "helpers/learn/networks.py:crnn" in copies.refresh(notebook) and "GRU(128)" in cell.source
