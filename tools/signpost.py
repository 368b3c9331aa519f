"""start.py puts this in .venv under the name of each of our packages. It leads to the one beside .venv."""

import importlib.util
import os
import sys
from typing import Any

real = os.path.join(os.path.dirname(sys.prefix), __name__, "__init__.py")
spec: Any = importlib.util.spec_from_file_location(__name__, real)
sys.modules[__name__] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[__name__])
