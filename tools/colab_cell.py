# @title On Colab, this cell installs the course. Anywhere else, it does nothing.
import importlib.metadata
import importlib.util
import sys

import IPython

ADDRESS = ""  # where pip finds the published course: "git+https://..."

if "google.colab" in sys.modules and not importlib.util.find_spec("spectrolab"):
    if not ADDRESS:
        raise RuntimeError("Put the address of your copy of the course in ADDRESS, above.")
    names = ["ipywidgets", "keras", "numpy", "tensorflow"]  # Colab needs its own versions
    kept = " ".join(f"{name}=={importlib.metadata.version(name)}" for name in names)
    IPython.get_ipython().run_line_magic("pip", f'install --quiet "{ADDRESS}" {kept}')
    importlib.invalidate_caches()
