"""A change costs what it touches. This counts notes parsed and SQLite's steps, never seconds."""

import subprocess
import sys
import time
from functools import partial

from tests.support import log_of, write
from vaultd import Vault
from vaultd.memory import fact_store as logs
from vaultd.pipeline import scan, update
from vaultd.pipeline.publish import publish, reindex
from vaultd.pipeline.session import open_session, reconcile
from vaultd.reports.writer import Writer
from vaultd.sources import tree


def ring(size):
    """Notes that each link to the next, share one broken link, and make a claim of their own."""
    text = "# Setup\n\nSee [[Note {1}#Setup]] and [[Gone]].\n\nUse tool{0}x for job{0}x.\n"
    return {f"Note {n}.md": text.format(n, (n + 1) % size) for n in range(size)}


def counted(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *a, **k: calls.append(a) or real(*a, **k))
    return calls


def work_for(root, paths):
    """The rows that an update writes, and how many steps SQLite takes over it."""
    session = open_session(root)

    def measure(catalog):
        steps = []
        catalog.db.set_progress_handler(lambda: steps.append(1), 1)
        reconcile(catalog, session.tree, paths, everywhere=False)
        return catalog.db.total_changes, len(steps)

    return session.as_it_is(measure)


def edit_text(root):
    write(root / "Note 5.md", (root / "Note 5.md").read_text() + "\nMore, on [[Nothing]].\n")
    return ["Note 5.md"]


def edit_heading(root):
    write(root / "Note 10.md", (root / "Note 10.md").read_text().replace("# Setup", "# Start"))
    return ["Note 10.md"]


def add_conflict(root):
    write(root / "New.md", "Do not use tool15x for job15x.\n")
    return ["New.md"]


def move(root):
    (root / "Note 20.md").rename(root / "Twentieth.md")
    return ["Note 20.md", "Twentieth.md"]


def test_one_change_costs_the_same_in_a_vault_ten_times_the_size(make_vault, monkeypatch):
    roots = [make_vault(ring(size)) for size in (30, 300)]
    for root in roots:
        Vault(root).reindex()
    parsed = counted(monkeypatch, update, "parse_note")
    for change in (edit_text, edit_heading, add_conflict, move):
        parsed.clear()
        (rows, steps), (more_rows, more_steps) = (work_for(root, change(root)) for root in roots)
        assert len(parsed) == len(roots), change
        assert 0 < more_rows <= rows + 2, change
        assert more_steps <= steps * 1.1, change


def test_saving_the_same_bytes_parses_and_rewrites_nothing(make_vault, monkeypatch):
    root = make_vault(ring(10))
    Vault(root).reindex()
    generated = [root / "_backlinks.json", *(root / "_vaultd").iterdir()]
    before = [path.stat().st_mtime_ns for path in generated]
    parsed = counted(monkeypatch, update, "parse_note")
    write(root / "Note 5.md", ring(10)["Note 5.md"])
    Vault(root).reindex()
    assert parsed == []
    assert [path.stat().st_mtime_ns for path in generated] == before


def test_an_edit_rewrites_only_its_own_folders_part_of_a_big_index(make_vault):
    root = make_vault({f"{folder}/{n}.md": "Text." for folder in "ab" for n in range(160)})
    session = open_session(root)
    session.current(partial(publish, session))
    parts = sorted((root / "_vaultd/index").iterdir())
    before = [part.stat().st_mtime_ns for part in parts]
    write(root / "b/7.md", "Other text.")
    session.current(partial(publish, session))
    assert [part.stat().st_mtime_ns == was for part, was in zip(parts, before, strict=True)] == [
        True,
        False,
    ]


def test_one_more_fact_reads_only_the_end_of_its_log(make_vault, monkeypatch):
    facts = [{"text": f"Order {number} was paid."} for number in range(1001)]
    root = make_vault({"facts/shop.jsonl": log_of(*facts[:-1])})
    Vault(root).reindex()
    read = counted(monkeypatch, logs, "read_facts")
    write(root / "facts/shop.jsonl", log_of(*facts))
    Vault(root).reindex()
    assert 0 < sum(text.count("\n") for text, *_ in read) <= logs.CHUNK_LINES


def test_an_index_of_many_folders_lists_its_parts_once(make_vault, monkeypatch):
    root = make_vault({f"page{number}/index.md": "" for number in range(310)})
    listings = counted(monkeypatch, Writer, "known")
    Vault(root).reindex()
    assert len(list((root / "_vaultd/index").iterdir())) == 310
    assert len(listings) < 20


def test_a_scan_that_finds_no_change_reads_no_stamps(make_vault, monkeypatch):
    vault = Vault(make_vault(ring(5)))
    # A stamp is not trusted until the clock has moved on from it.
    later = time.time_ns() + 10**10
    monkeypatch.setattr(tree, "_Scan", partial(tree._Scan, now=later))
    vault.findings()
    found = vault.findings()
    reads = counted(monkeypatch, scan, "stamps_of")
    assert vault.findings() == found
    assert reads == []

    # A note that comes and goes leaves the listing as it was, but not the catalog.
    write(vault.root / "Gone.md", "Here now.\n")
    open_session(vault.root).current(lambda _: None, ["Gone.md"], everywhere=False)
    (vault.root / "Gone.md").unlink()
    assert vault.findings() == found


def test_a_run_loads_no_feature_that_it_has_no_work_for(make_vault):
    idle = {
        "vaultd.audit.pending",
        "vaultd.audit.excerpts",
        "vaultd.moves.pairing",
        "vaultd.references.broken",
        "vaultd.search.lookup",
        "concurrent.futures",
    }
    reindex(open_session(root := make_vault({"a.md": "One."})), lambda catalog: None)
    (root / "a.md").write_text("Two.")
    command = [sys.executable, "-X", "importtime", "-m", "vaultd", "reindex", root]
    loaded = set(subprocess.run(command, capture_output=True, check=True).stderr.decode().split())
    assert loaded & {"vaultd.features", *idle} == {"vaultd.features"}
