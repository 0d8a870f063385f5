"""When the daemon looks, and where."""

from contextlib import closing
from itertools import islice

import pytest
import watchfiles

from tests import needs
from vaultd.daemon.events import Batch, ScanTask, Schedule, batches
from vaultd.sources.tree import WorkingTree


@pytest.fixture
def schedule(tmp_path):
    schedule = Schedule(WorkingTree(str(tmp_path)))
    assert schedule.next_task(Batch(), 0).everywhere
    return schedule


def of(*paths):
    return Batch(frozenset(paths))


def test_an_edit_is_looked_at_alone(schedule):
    assert schedule.next_task(of("a.md", ".git/index"), 1) == ScanTask({"a.md"}, False, False)
    assert schedule.next_task(of(".obsidian/workspace.json"), 2) is None


@pytest.mark.parametrize("path", ["vaultd.yaml", ".obsidian", "_vaultd/ask/q.md"])
def test_settings_and_questions_call_for_a_full_scan(schedule, path):
    assert schedule.next_task(of(path), 1).everywhere


def test_generated_files_are_verified_once_they_are_quiet(schedule):
    assert schedule.next_task(of("_backlinks.json"), 1) is None
    assert schedule.next_task(of(), 2) == ScanTask(frozenset(), everywhere=False, verify=True)
    assert schedule.next_task(of(), 3) is None


def test_a_routine_scan_finds_what_no_event_told_of(schedule):
    schedule.files = 10**6
    assert schedule.next_task(of(), 5).everywhere
    assert schedule.next_task(of(), 184) is None
    assert schedule.next_task(of(), 185).everywhere


@needs.linux("inotify")
def test_a_folder_replaced_while_the_watches_are_placed_is_watched_anew(tmp_path, monkeypatch):
    folder, real_watch = tmp_path / "work", watchfiles.watch
    folder.mkdir()

    def interrupted_watch(*paths, **options):
        monkeypatch.undo()
        with closing(real_watch(*paths, **options)) as watcher:
            next(watcher)
            folder.rmdir()
            folder.mkdir()
            yield next(filter(None, watcher))
            yield from watcher

    monkeypatch.setattr(watchfiles, "watch", interrupted_watch)
    tree = WorkingTree(str(tmp_path))
    with closing(batches(lambda: tree, pytest.fail, poll=False)) as events:
        for _ in islice(events, 20):
            (folder / "Plan.md").write_text("Text.")
            if "work/Plan.md" in next(events).paths:
                return
    pytest.fail("the new folder gave no event")


def test_the_watches_stay_while_the_settings_are_the_same(tmp_path):
    with closing(batches(lambda: WorkingTree(str(tmp_path)), pytest.fail, poll=False)) as events:
        assert [batch.lossy for batch in islice(events, 3)] == [True, False, False]
