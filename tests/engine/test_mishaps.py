"""An export that is killed, replaces a private file, cannot print, or is given an absurd number."""

import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import main
from engine.files import drafts
from engine.files.saving import save_all
from engine.progress import Progress
from tests.tables import mixed

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and permissions")
BALANCE = ["balance", "in.csv", "--no-report", "-o", "out.csv"]


@pytest.fixture
def source(folder):
    mixed().to_csv("in.csv", index=False)


def save(*names, write=lambda stream: stream.write(b"new")):
    save_all(dict.fromkeys(map(Path, names), write), [], True, Progress())


@posix_only
def test_a_terminated_export_leaves_nothing(source, cli, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert "No file was changed" in cli(*BALANCE, status=143)
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_only_our_own_abandoned_drafts_are_cleared(folder, monkeypatch):
    running = drafts.draft_beside(Path("out.csv"))
    with subprocess.Popen([sys.executable, "-Sc", ""]) as ended, monkeypatch.context() as patch:
        patch.setattr(os, "getpid", lambda: ended.pid)
        abandoned, backup = drafts.draft_beside(running), drafts.backup_beside(running)
        patch.setattr("socket.gethostname", lambda: "another computer")
        foreign = drafts.draft_beside(running)
    kept = {running, backup, foreign, Path(".evensheet-mine.tmp")}
    for path in (abandoned, *kept):
        path.touch()
    save("out.csv")
    assert set(Path().iterdir()) == kept | {Path("out.csv")}


@posix_only
def test_drafts_are_private_and_a_replaced_file_keeps_its_permissions(folder):
    def mode(name):
        return stat.S_IMODE(Path(name).stat().st_mode)

    Path("usual").touch()
    Path("old").touch(0o640)
    draft_modes = []
    save("old", "beside", write=lambda stream: draft_modes.append(mode(stream.name)))
    save("new")
    assert draft_modes == [0o600, 0o600]
    assert [mode("old"), mode("beside"), mode("new")] == [0o640, 0o640, mode("usual")]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a device that is always full")
def test_files_that_were_written_are_not_denied(source, capsys, monkeypatch):
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        assert main.main(BALANCE) == 2
    message = capsys.readouterr().err
    assert "Written in full: “out.csv”" in message
    assert "No file" not in message


@pytest.mark.parametrize(
    "option",
    [
        "--count=yes=",
        "--header-row=",
        "--seed=",
        "--bagging-members=",
        "--miss-cost=",
        "--boost=yes=",
        "--setting=neighbours=",
        "--threshold=",
        "--test-share=",
        "--required=",
        "--ratio=1:0.",
        "--ratio=",
    ],
)
@pytest.mark.parametrize("digits", [20, 400])
def test_an_absurd_number_is_refused(source, cli, option, digits):
    number = "0" * digits + "1" if option.endswith(".") else str(10**digits)
    assert "Traceback" not in cli(*BALANCE, option + number, status=2)
