"""Files that Excel, a virus scanner or a sync client holds, and drives that number no files."""

import ctypes
import os
import shutil
import stat
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from engine import disk, jobs
from engine.errors import UserError
from engine.files.saving import save_all
from engine.progress import Progress
from tests.tables import mixed

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' locks")
READ, WRITE, DELETE = 0x80000000, 0x40000000, 0x10000
SHARE_READ, SHARE_WRITE = 1, 2
QUICK = ["--no-report", "--overwrite"]


def save(*names, inputs=(), write=lambda stream: stream.write(b"new")):
    save_all(dict.fromkeys(map(Path, names), write), map(Path, inputs), True, Progress())


def contents():
    return {path.name: path.read_text() for path in Path().iterdir()}


def hold(path, access, share):
    """Opens the file as another program would, and returns the function that lets go."""
    kernel = ctypes.WinDLL("kernel32")
    handle = kernel.CreateFileW(str(path), ctypes.c_uint32(access), share, None, 3, 0, None)
    assert handle != -1
    return lambda: kernel.CloseHandle(handle)


@contextmanager
def held_as_by_excel(*paths, share=SHARE_READ):
    releases = [hold(path, READ | WRITE | DELETE, share) for path in paths]
    try:
        yield
    finally:
        for release in releases:
            release()


@pytest.fixture
def refuse(folder, monkeypatch):
    """Makes a method of Path fail so many times for each file that matches. No time passes."""
    monkeypatch.setattr(disk, "_PAUSES", [0] * len(disk._PAUSES))

    def refuse(method, pattern, times=1_000):
        real, refused = getattr(Path, method), []

        def guarded(path, *arguments, **options):
            if path.match(pattern) and path.exists() and refused.count(path) < times:
                refused.append(path)
                raise PermissionError
            return real(path, *arguments, **options)

        monkeypatch.setattr(Path, method, guarded)

    return refuse


@windows_only
@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".parquet"])
def test_files_that_excel_holds_in_onedrive_are_read(folder, cli, suffix):
    mixed().to_csv("in.csv", index=False)
    export = f"Bücher 表{suffix}"
    cli("balance", "in.csv", "-o", export, "--save-project", "p.evensheet", *QUICK)
    real_rows = cli("inspect", export)["rows"]
    with held_as_by_excel(*folder.iterdir()):
        with pytest.raises(PermissionError):
            Path(export).read_bytes()
        assert cli("inspect", export)["rows"] == real_rows == 400
        assert len(jobs.open_project(Path("p.evensheet"), Progress()).table) == 500
        cli("balance", "in.csv", "--recipe", "Bücher 表.recipe.json", "-o", "again.csv", *QUICK)


@windows_only
@pytest.mark.parametrize("name", ["in.csv", "in.parquet"])
def test_a_large_file_that_is_held_is_sampled(folder, cli, name):
    mixed().to_csv("in.csv", index=False)
    mixed().to_parquet("in.parquet")
    with held_as_by_excel(name):
        cli("balance", name, "--sample", "-o", "out.csv", *QUICK)


@windows_only
def test_a_file_that_is_not_shared_at_all_must_be_closed(folder, cli):
    mixed().to_excel("in.xlsx", index=False)
    with held_as_by_excel("in.xlsx", share=0):
        assert "close it in Excel" in cli("inspect", "in.xlsx", status=2)


@pytest.mark.parametrize("arguments", [["in.csv"], ["in.csv", "--sample"], ["in.csv", "--recipe", "r.json"]])
def test_a_locked_input_names_the_remedy(folder, cli, monkeypatch, arguments):
    def locked(name, _):
        raise PermissionError(13, "Permission denied", name)

    mixed().to_csv("in.csv", index=False)
    monkeypatch.setattr(disk, "_open_shared", locked)
    assert "close it in Excel" in cli("balance", *arguments, "-o", "out.csv", status=2)


def test_a_folder_is_not_called_locked(folder, cli):
    Path("in.csv").mkdir()
    assert "It is a folder" in cli("inspect", "in.csv", status=2)


@windows_only
@pytest.mark.parametrize("fails", [False, True])
def test_a_scanner_may_hold_a_draft_for_a_moment(folder, fails):
    def scan_drafts(*_):
        for draft in folder.glob("*.tmp"):
            threading.Timer(0.3, hold(draft, READ, SHARE_READ | SHARE_WRITE)).start()

    def write(stream):
        stream.write(b"new")
        scan_drafts()
        if fails:
            raise OSError("Unplugged")

    Path("a").write_text("old")
    if fails:
        with pytest.raises(UserError, match="No file was changed"):
            save("a", write=write)
    else:
        save("a", "b", write=write)
    assert contents() == ({"a": "old"} if fails else {"a": "new", "b": "new"})


def test_a_read_only_file_that_is_replaced_leaves_no_backup(folder):
    Path("a").write_text("old")
    Path("a").chmod(stat.S_IREAD)
    save("a")
    assert contents() == {"a": "new"}


def test_every_move_and_removal_outlasts_a_scanner(refuse):
    Path("a").write_text("old")
    refuse("replace", "*", times=3)
    refuse("unlink", "*", times=3)
    save("a", "b")
    save("c")
    assert contents() == {"a": "new", "b": "new", "c": "new"}


@pytest.fixture
def last_move_fails(refuse, monkeypatch):
    real = disk.move

    def move(path, target):
        if target.name == "last":
            raise PermissionError
        real(path, target)

    monkeypatch.setattr(disk, "move", move)
    Path("a").write_text("old a")
    Path("b").write_text("old b")


def test_the_rollback_outlasts_a_scanner(refuse, last_move_fails):
    refuse("replace", "*", times=3)
    refuse("unlink", "*", times=3)
    with pytest.raises(UserError, match=r"“last” could not be written.*No file was changed"):
        save("a", "b", "c", "last")
    assert contents() == {"a": "old a", "b": "old b"}


def test_a_rollback_goes_on_past_a_file_that_stays(refuse, last_move_fails):
    refuse("unlink", "c")
    with pytest.raises(UserError, match=r"The new “c” could not be removed: delete it\.$"):
        save("c", "a", "b", "last")
    assert contents() == {"a": "old a", "b": "old b", "c": "new"}


def test_an_earlier_file_that_cannot_be_put_back_is_kept_and_named(refuse, last_move_fails):
    refuse("replace", "*.old")
    with pytest.raises(UserError) as raised:
        save("a", "last")
    (backup,) = Path().glob("*.old")
    assert backup.read_text() == "old a"
    assert backup.name in str(raised.value)
    assert "No file was changed" not in str(raised.value)


@pytest.fixture
def webdav(folder, monkeypatch):
    real = os.stat

    def without_numbers(*arguments, **options):
        status = real(*arguments, **options)
        return os.stat_result((status.st_mode, 0, 0, *status[3:]))

    monkeypatch.setattr(os, "stat", without_numbers)


def test_on_webdav_an_earlier_export_is_replaced(webdav):
    Path("in").write_text("old")
    shutil.copyfile("in", "out")
    assert Path("in").samefile("out")
    save("out", inputs=["in"])
    assert contents() == {"in": "old", "out": "new"}


def test_on_webdav_an_input_is_protected_under_any_address(webdav, folder):
    Path("in").write_text("old")
    Path("other route").mkdir()
    os.link("in", "other route/IN")
    for name in ("in", folder / "in", "other route/../in", "other route/IN"):
        with pytest.raises(UserError, match="never replaced"):
            save(name, inputs=["in"])
