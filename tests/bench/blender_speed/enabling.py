"""Times enabling the installed add-on, numpy's import included. Arguments: PACKAGE first|again.

The first time, Python has yet to compile it.
"""

import importlib.util
import shutil
import sys
import time
from pathlib import Path

import addon_utils

package, when = sys.argv[-2:]
if when == "first":
    for cache in list(Path(importlib.util.find_spec(package).origin).parent.rglob("__pycache__")):
        shutil.rmtree(cache)
assert package not in sys.modules
started = time.thread_time()
assert addon_utils.enable(package, default_set=True)
print(f"Enabled in {1000 * (time.thread_time() - started)} ms")
