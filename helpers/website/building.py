"""Gather the pages, and have Sphinx build them. The site needs no network and no server."""

import io
import re
import shutil
from pathlib import Path

import nbformat

from data_download.messages import tell
from data_download.writing import scratch_path

from ..jobs.outputs import Outputs
from ..places import NOTEBOOKS, PROJECT
from .pages import as_page, not_run

MANUAL = ["data", "own-audio", "field", "teaching", "assignments", "reference", "elsewhere", "results"]
MANUAL = [f"docs/{name}" for name in [*MANUAL, "performance"]] + ["CHANGELOG", "CONTRIBUTING"]
LESSONS = [path.stem for path in sorted(NOTEBOOKS.glob("*.ipynb"))]
SETTINGS = {
    "project": "spectrolab",
    "extensions": ["myst_nb", "sphinx_copybutton", f"{__package__}.formulas"],
    "html_title": "spectrolab",
    "html_theme": "furo",
    "html_static_path": [str(Path(__file__).with_name("static"))],
    "html_css_files": ["site.css"],
    "html_math_renderer": "mathml",
    "html_copy_source": False,
    "html_use_index": False,
    "html_show_copyright": False,
    "html_show_search_summary": False,  # A browser may not fetch the summaries from a folder.
    "copybutton_selector": "div.highlight pre, details pre",
    "myst_enable_extensions": ["dollarmath"],
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 3,
    "nb_execution_mode": "off",
    "nb_merge_streams": True,
    "nb_render_markdown_format": "myst",
}


def page_names() -> list[str]:
    return [f"{name}.html" for name in ["index", "search", *LESSONS, *MANUAL]] + ["searchindex.js"]


def build(outputs: Outputs) -> None:
    """Write the site into a folder that holds executed lessons."""
    from sphinx.application import Sphinx
    from sphinx.util.docutils import docutils_namespace

    with scratch_path(outputs.folder) as scratch, docutils_namespace():
        source, site, warnings = scratch / "source", scratch / "site", io.StringIO()
        _gather(outputs.folder, source)
        Sphinx(source, None, site, scratch / "trees", "html", SETTINGS, status=None, warning=warnings).build()
        if warnings.getvalue():
            tell(warnings.getvalue().replace(str(source), "").strip())
        built = [file for file in site.rglob("*") if file.is_file() and not file.name.startswith(".")]
        targets = {outputs.folder / file.relative_to(site): file for file in built}
        for target in targets:
            target.parent.mkdir(parents=True, exist_ok=True)
        outputs.swap(targets)


def _gather(executed: Path, source: Path) -> None:
    """The lessons lie beside the front page, so that their addresses are short."""
    shutil.copytree(PROJECT / "docs/images", source / "docs/images")
    shutil.copyfile(PROJECT / "LICENSE", source / "LICENSE")
    for name in ["README", *MANUAL]:
        text = (PROJECT / f"{name}.md").read_text(encoding="utf-8")
        text = re.sub(r"\]\((\.\./)?notebooks/", r"](\1", text).replace("README.md)", "index.md)")
        if name == "README":
            name, text = "index", text + _contents("Lessons", LESSONS) + _contents("Manual", MANUAL)
        (source / f"{name}.md").write_text(text, encoding="utf-8")
    for file in (f"{name}.ipynb" for name in LESSONS):
        if (executed / file).exists():
            page = as_page(nbformat.read(executed / file, 4))
        else:
            page = not_run(nbformat.read(NOTEBOOKS / file, 4))
        nbformat.write(page, source / file)


def _contents(caption: str, names: list[str]) -> str:
    return "\n".join(["", "```{toctree}", ":hidden:", f":caption: {caption}", *names, "```", ""])
