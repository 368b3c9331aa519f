"""`spectrolab run` and its website, and the installed package."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from helpers.cli import main
from helpers.website.pages import WIDGET, as_page

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def site(tmp_path_factory, spectrolab):
    """Lesson 03 runs. Lesson 01 is asked for a set that is missing, and must not take another."""
    out = tmp_path_factory.mktemp("site")
    done = spectrolab("run", "1", "3", "--profile", "smoke", "--music", "gtzan", "--out", out)
    assert done.returncode == 1 and "GTZAN is not in" in done.stderr
    assert "Traceback" not in done.stderr and "WARNING" not in done.stderr, done.stderr
    return out


def test_the_site_is_whole_and_needs_no_network(site, home):
    pages = {path: path.read_text(encoding="utf-8") for path in site.rglob("*.html")}
    page, index = pages[site / "03_scaling.html"], pages[site / "index.html"]
    assert len(re.findall(r'<img alt="[^"]+practice speech[^"]+" src="data:image/png', page)) == 3
    assert "<math" in page and "<summary>Solution" in page and "still picture" in page and "Colab" not in page
    assert "Get the data (failed)" in index and "batch size (not run)" in index and "Scaling (" not in index
    for path, text in pages.items():
        assert not re.search(r'<(script|link|img)[^>]* (src|href)="(https?:)?//', text), path
        for link in re.findall(r'(?:href|src)="(?!\w+:|#)([^"#?]+)', text):
            assert (path.parent / link).exists(), (path, link)
    for file in [*pages, *site.glob("*.ipynb"), site / "searchindex.js"]:
        text = file.read_text(encoding="utf-8")
        assert not any(str(folder) in text for folder in (ROOT, home, site)), file

    (site / "03_scaling.html").write_text("my notes")
    assert (
        main(["run", "3", "--out", str(site)]) == 1 and (site / "03_scaling.html").read_text() == "my notes"
    )


def test_a_page_has_no_progress_bar_and_a_widget_leaves_its_player():
    ticks = "Before\n\rEpochs: 1/9 |█ |\rEpochs: 9/9 |██|\nAfter\n"
    widget = {WIDGET: {}, "image/png": "AAAA", "audio/mpeg": "BBBB", "text/plain": 'A "<dog>"'}
    outputs = [new_output("stream", text=ticks), new_output("display_data", widget)]
    cells = [new_markdown_cell("# Title\n"), new_code_cell(outputs=outputs)]
    stream, still = as_page(new_notebook(cells=cells)).cells[1].outputs
    assert stream.text == "Before\nAfter\n" and list(still.data) == ["text/html"]
    assert 'alt="A &quot;&lt;dog&gt;&quot;"' in still.data["text/html"] and "mpeg;base64,BBBB" in str(still)


def test_the_wheel_carries_the_lessons_and_the_docs(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    script = """
from pathlib import Path
from spectrolab import course, my_lessons
my_lessons.copy_lessons(Path("mine").resolve())
print(course.lessons()[11])"""
    found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert Path(found.strip()).samefile(tmp_path / "helpers/course_files/notebooks/11_your_own_audio.ipynb")
    assert (tmp_path / "mine/reference/docs/data.md").exists()
