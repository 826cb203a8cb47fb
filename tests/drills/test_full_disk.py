"""A filesystem that is really full: a small tmpfs, which a child mounts in a namespace of its own."""

import ctypes
import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from shutil import rmtree

import pytest
from drills.harness import (
    answers,
    apart,
    articles,
    assert_each_once,
    assert_follows_from_the_log,
    events,
    rehearse,
    stocked,
)

from novinka import Engine, StoreError

CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000

pytestmark = pytest.mark.usefixtures("in_miniature")


class Disk:
    def __init__(self, folder):
        libc, user, group = ctypes.CDLL(None, use_errno=True), os.geteuid(), os.getegid()
        self.folder = folder
        try:
            if libc.unshare(CLONE_NEWUSER | CLONE_NEWNS):
                raise OSError(os.strerror(ctypes.get_errno()))
            for name, text in (("setgroups", "deny"), ("uid_map", f"0 {user} 1"), ("gid_map", f"0 {group} 1")):
                Path("/proc/self", name).write_text(text)
            if libc.mount(b"none", bytes(folder), b"tmpfs", 0, b"size=64m"):
                raise OSError(os.strerror(ctypes.get_errno()))
        except (AttributeError, OSError) as error:
            pytest.skip(f"this system lets no process mount a filesystem of its own ({error})")

    def fill(self, but=0):
        with (self.folder / "ballast").open("ab", buffering=0) as ballast:
            with suppress(OSError):
                while ballast.write(bytes(1 << 20)):
                    pass
            ballast.truncate(ballast.tell() - but)

    def clear(self):
        (self.folder / "ballast").unlink()

    def free(self):
        return os.statvfs(self.folder).f_bavail


@pytest.fixture
def on_a_small_disk(tmp_path):
    rehearse(tmp_path)
    (tmp_path / "disk").mkdir()
    return lambda drill: apart(lambda: drill(Disk(tmp_path / "disk")))


def test_writes_are_refused_until_there_is_room(on_a_small_disk, size):
    def drill(disk):
        for n, room in enumerate(rooms):
            stocked(target := disk.folder / str(n) / "news.db")
            with Engine.open(target) as engine:
                disk.fill(but=room)
                with pytest.raises(StoreError, match=r"disk is full.*free some space"):  # noqa: PT012
                    for write in count(3):
                        engine.add_articles(articles(write))
                        engine.record(events(write))
                assert_each_once(engine.export_events(), range(write))
                assert_follows_from_the_log(engine, target)
                disk.clear()
                engine.add_articles(articles(write))
                engine.record(events(write))
            with Engine.open(target) as engine:
                assert_each_once(engine.export_articles(revisions=True), range(write + 1))
                assert_each_once(engine.export_events(), range(write + 1))
                assert_follows_from_the_log(engine, target)
            rmtree(target.parent)

    rooms = range(0, 1_000_000, size(400_000, 20_000))
    on_a_small_disk(drill)
    print(f"\n{len(rooms)} disks filled")


def test_a_store_on_a_full_disk_says_so_and_opens_later(on_a_small_disk):
    def drill(disk):
        stocked(disk.folder / "old.db")
        disk.fill()
        for name in ("old.db", "new.db"):
            with pytest.raises(StoreError, match="disk is full"):
                Engine.open(disk.folder / name)
        disk.clear()
        stocked(disk.folder / "new.db")
        with Engine.open(disk.folder / "old.db") as engine:
            assert_each_once(engine.export_events(), range(3))

    on_a_small_disk(drill)


def test_a_full_disk_under_the_index_alone_costs_only_time(on_a_small_disk, tmp_path):
    def drill(disk):
        (tmp_path / "news.db.index").symlink_to(disk.folder / "index")
        (disk.folder / "index").mkdir()
        stocked(target := tmp_path / "news.db")
        with Engine.open(target) as engine:
            engine.check()  # so the state is all in mapped files
            disk.fill(but=20_000)
            free = disk.free()
            for write in range(3, 9):
                engine.add_articles(articles(write))
                engine.record(events(write))
            assert disk.free() == free, "a checkpoint that failed has kept some of the disk"
            assert_follows_from_the_log(engine, target)

            disk.fill()
            engine.erase("r1")
            assert_follows_from_the_log(engine, target)
        with Engine.open(target) as engine:
            assert_each_once(engine.export_articles(), range(9))
            assert_follows_from_the_log(engine, target)

    on_a_small_disk(drill)


def test_a_backup_that_does_not_fit_leaves_nothing(on_a_small_disk, tmp_path):
    def drill(disk):
        stocked(tmp_path / "news.db")
        with Engine.open(tmp_path / "news.db") as engine:
            for room in count(0, 60_000):
                disk.fill(but=room)
                try:
                    engine.backup(disk.folder / "backup.db")
                    break
                except StoreError as error:
                    assert "disk is full" in str(error)  # noqa: PT017
                assert [path.name for path in disk.folder.iterdir()] == ["ballast"]
            disk.clear()
            with Engine.open(disk.folder / "backup.db") as backup:
                assert room
                assert answers(backup) == answers(engine)

    on_a_small_disk(drill)
