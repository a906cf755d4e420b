"""Runs the command line as a user would."""

import os
import subprocess
import sys


def agentzone(folder, *arguments, **variables):
    command = [sys.executable, "-m", "agentzone", *map(str, arguments)]
    variables = os.environ | {"COLUMNS": "200", "AWS_MAX_ATTEMPTS": "1", **variables}
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, check=False)
