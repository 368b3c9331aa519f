"""`python -m spectrolab` is the `spectrolab` command."""

import importlib
import sys

sys.exit(importlib.import_module("spectrolab.cli").main())
