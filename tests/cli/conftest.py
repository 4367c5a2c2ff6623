import os
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    def run(*arguments, **environment):
        command = [sys.executable, "-m", "surefoot", *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, encoding="utf-8"
        )

    return run
