"""An executed lesson may be published, and a path tells who ran it and where."""

import html
import json
import re
import sys
from pathlib import Path
from tempfile import gettempdir

from data_download import home

from ..places import PROJECT


def without_folders(notebook: str) -> str:
    """The same JSON, with a short name in place of each folder of this computer."""
    names = {Path.home(): "~", Path(sys.base_prefix): "PYTHON", Path(sys.prefix): "PYTHON", PROJECT: "COURSE"}
    names |= {Path.cwd(): ".", Path(gettempdir()): "TEMP", home(): "SPECTROLAB_HOME"}
    for folder in sorted(names, key=lambda folder: -len(folder.parts)):
        if folder != folder.parent:
            spellings = {str(folder), html.escape(str(folder)), repr(str(folder))[1:-1]}
            written = "|".join(re.escape(json.dumps(each, ensure_ascii=False)[1:-1]) for each in spellings)
            outside_pictures = r"""(?:(?<=[ >;'("])|(?<=\\n)|(?<=\dm))"""
            notebook = re.sub(rf"{outside_pictures}(?:{written})(?![\w-])", names[folder], notebook)
    return notebook
