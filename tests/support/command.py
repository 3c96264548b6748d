"""Runs the real command in a process of its own."""

import json
import os
import subprocess
import sys


def lowlux(*arguments, status=0, cwd=None, typed="", **environment):
    command = [sys.executable, "-m", "lowlux", *map(str, arguments)]
    env = os.environ | {"COLUMNS": "160"} | {name: str(v) for name, v in environment.items()}
    result = subprocess.run(
        command, input=typed, capture_output=True, text=True, env=env, cwd=cwd, timeout=300
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == status, result.stderr
    return result


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]
