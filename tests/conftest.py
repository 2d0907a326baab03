import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import main

main.prepare_process()
threadpool_limits(1)  # pytest-qt has loaded numpy already, so the variables came too late for it.

if sys.platform != "win32":  # There, the offscreen platform finds no fonts.
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys, qapp):
    """Runs a command with --json, and gives its answer; or its exit status and message."""

    def run(*arguments, status=0):
        assert main.main([*map(str, arguments), "--json"]) == status, capsys.readouterr().err
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run


@pytest.fixture
def folder(tmp_path, monkeypatch) -> Path:
    monkeypatch.chdir(tmp_path)
    return tmp_path
