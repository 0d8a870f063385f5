"""The packets that await a reply, and recording a reply to one.

A plan follows from the files alone. It is kept in the catalog to save time, and so that a reply
can be understood after the notes have changed.
"""

from __future__ import annotations

import json
import math
import pickle
import zlib
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from vaultd import layout
from vaultd.audit import against_code, stored, verdict_folder
from vaultd.audit.batches import Batches, Inputs
from vaultd.audit.excerpts import readable
from vaultd.audit.packets import DEFAULT_TOKENS, Packet
from vaultd.audit.replies import Reply
from vaultd.audit.scope import Scope, left_out
from vaultd.audit.verdicts import Conflict, Outdated, Unfinished, digest
from vaultd.conflicts import audit_progress
from vaultd.reports.writer import Writer
from vaultd.store import privacy
from vaultd.store.catalog import Catalog, Row, inside
from vaultd.store.workspace import Workspace
from vaultd.text.wording import count

# Runs a function on the catalog, locked and up to date.
Locked = Callable[[Callable[[Catalog], Any]], Any]

_PLAN = "audit plan"
_OLD_PACKETS = 100  # of earlier plans, which an agent may still be reading
_TOKENS_PER_BYTE = 0.5  # of notes, in a first audit, until a batch has shown better


class _Outline(NamedTuple):
    """What the catalog remembers of the latest plan."""

    number: int | None = None
    notes: str = ""  # a digest of what it was planned for
    verdicts: str = ""  # and of the verdicts that it has foreseen
    is_scoped: bool = False
    unplanned: int = 0  # tokens, by an estimate
    folders: Mapping[str, float] = {}  # each one's share of the cost


@dataclass(frozen=True)
class Plan(Sequence[Packet]):
    """The packets that await a reply, in the order to read them. They are unpacked one by one."""

    rows: Sequence[tuple[str, int, bytes]] = ()  # id, tokens and packed packet
    unplanned: int = 0  # about how many more tokens there are, in packets not yet planned
    folders: Mapping[str, float] = field(default_factory=dict)  # each one's share of the cost

    @property
    def tokens(self) -> int:
        return sum(tokens for _, tokens, _ in self.rows) + self.unplanned

    @property
    def cost(self) -> str:
        packets = f"{count(len(self), 'packet')}, " * (not self.unplanned)
        return f"{packets}about {count(self.tokens, 'token')}"

    def without(self, ids: Container[str]) -> Plan:
        return replace(self, rows=[row for row in self.rows if row[0] not in ids])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, at: Any) -> Any:
        rows = self.rows[at]
        return [_unpacked(row[2]) for row in rows] if isinstance(at, slice) else _unpacked(rows[2])


def pending(
    workspace: Workspace,
    locked: Locked,
    tokens: int = DEFAULT_TOKENS,
    scope: Scope = Scope(),  # noqa: B008
    enough: int = 0,
) -> Plan:
    """Return the packets that await a reply. Planning stops at `enough` tokens, unless that is 0.

    The catalog is not locked while they are planned.
    """

    tracked = set[str]()
    if scope.code:  # which may lie far from the vault, where only its coverage leads
        coverage = locked(lambda catalog: catalog.config.coverage)
        workspace = replace(workspace, tree=workspace.tree.covering(coverage))
        tracked = against_code.tracked_files(workspace)

    def look(catalog: Catalog) -> Plan | tuple[_Outline, Inputs | against_code.Inputs, Row]:
        privacy.require_sound_opt_outs(catalog.config)
        if not scope.code and (so_far := audit_progress.of(catalog)) and so_far.is_complete:
            return Plan()
        state = _notes_state(catalog, scope, tokens)
        state += _code_state(catalog, tracked) if scope.code else ""
        kept, now = _outline(catalog), (state, _on_disk(workspace))
        if (kept.notes, kept.verdicts) == now:
            sql = "SELECT id, tokens, packet FROM history_packets WHERE plan = ? AND NOT answered"
            plan = Plan(catalog.rows(f"{sql} ORDER BY position", kept.number), *kept[-2:])
            if not plan.unplanned or 0 < enough <= plan.tokens - plan.unplanned:
                return plan
        if scope.code:
            return _Outline(None, *now, True), against_code.inputs_of(catalog, tracked), ("", "", 0)
        inputs = _inputs(catalog, scope, locked)
        private = privacy.any_private(catalog, inputs.sizes)
        start = (
            verdict_folder.last_id(verdict_folder.chain(catalog)),
            " ".join(stored.gone_keys(catalog)),
            private,
        )
        return _Outline(None, *now, not scope.is_whole), inputs, start

    if isinstance(found := locked(look), Plan):
        return found
    outline, inputs, start = found
    if scope.since:  # so that the commit is listed as the vault is, with agents' hidden folders
        coverage = locked(lambda catalog: catalog.config.coverage)
        workspace = replace(workspace, tree=workspace.tree.covering(coverage))
    if isinstance(inputs, Inputs):
        plan = planned(Batches(workspace, inputs, scope, tokens), enough)
    else:
        plan = planned(against_code.Batches(workspace, locked, inputs, scope, tokens), enough)
    locked(partial(_keep, outline, plan, start))
    return plan


def planned(batches: Batches | against_code.Batches, enough: int) -> Plan:
    """Plan batches until there are `enough` tokens, and estimate the rest at the same rate."""
    folders = defaultdict[str, float](float)
    for path, size in batches.waiting.items():
        folders[layout.top_folder(path)] += size
    total, rows = sum(folders.values()), []
    for packets in batches:
        rows += [(p.id, p.tokens, zlib.compress(pickle.dumps(p), 1)) for p in packets]
        if 0 < enough <= sum(tokens for _, tokens, _ in rows):
            break
    left = sum(batches.waiting.values())
    rate = Plan(rows).tokens / (total - left) if total - left > 1 else _TOKENS_PER_BYTE
    return Plan(
        rows, math.ceil(left * rate), {name: size / (total or 1) for name, size in folders.items()}
    )


def _outline(catalog: Catalog) -> _Outline:
    return _Outline(*json.loads(catalog.recall(_PLAN) or "[]"))


def _notes_state(catalog: Catalog, scope: Scope, tokens: int) -> str:
    """Return a digest that differs whenever the plan would, given the settings and verdicts."""
    sql = "SELECT path, digest FROM files WHERE path IN (SELECT path FROM {}) ORDER BY path"
    files = [catalog.rows(sql.format(table)) for table in ("notes", "logs", "private")]
    not_live = catalog.rows("SELECT origin, state FROM standing ORDER BY origin")
    only = scope.only if scope.only is None else sorted(scope.only)
    return digest(repr([files, not_live, only, scope.since, tokens]), 32)


def _code_state(catalog: Catalog, tracked: set[str]) -> str:
    sql = "SELECT path, digest FROM files WHERE path NOT BETWEEN ? AND ? ORDER BY path"
    return digest(repr([catalog.rows(sql, *inside(layout.GENERATED)), sorted(tracked)]), 32)


def _on_disk(workspace: Workspace) -> str:
    """Return a digest of the verdicts' names, which follow from their content, and sizes."""
    stamps = workspace.tree.listing([layout.VERDICTS])
    return digest(repr(sorted((path, stamp.split(":")[0]) for path, stamp in stamps.items())), 32)


def _inputs(catalog: Catalog, scope: Scope, locked: Locked) -> Inputs:
    unwanted = left_out(catalog).keys()
    files = [file for file in readable(catalog) if file.path not in unwanted]
    stamps = dict(catalog.run("SELECT path, CAST(stamp AS INTEGER) FROM files"))  # size comes first
    sizes = {file.path: stamps[file.path] for file in files}
    shares = (
        stored.unread_shares(catalog) if audit_progress.of(catalog) else dict.fromkeys(sizes, 1.0)
    )
    return Inputs(
        files=files,
        sizes=sizes,
        unread={path: share for path, share in shares.items() if path in sizes},
        unfinished=list(stored.verdicts(catalog, Unfinished).values()),
        read_in=lambda paths: locked(partial(stored.read_in, paths)),
    )


def _keep(outline: _Outline, plan: Plan, start: Row, catalog: Catalog) -> None:
    with catalog.transaction():
        number = catalog.run("INSERT INTO history_plans VALUES (NULL, ?, ?, ?)", *start).lastrowid
        catalog.run(
            """DELETE FROM history_packets WHERE id NOT IN
               (SELECT id FROM history_packets ORDER BY plan DESC, position LIMIT ?)""",
            _OLD_PACKETS,
        )
        sql = "INSERT OR REPLACE INTO history_packets VALUES (?, ?, 0, ?, ?, ?)"
        catalog.db.executemany(sql, ((number, at, *row) for at, row in enumerate(plan.rows)))
        catalog.run(
            "DELETE FROM history_plans WHERE plan < (SELECT min(plan) FROM history_packets)"
        )
        outline = outline._replace(number=number, unplanned=plan.unplanned, folders=plan.folders)
        catalog.remember(_PLAN, json.dumps(outline))


def packet_named(catalog: Catalog, packet_id: str) -> Packet | None:
    blob = catalog.value("SELECT packet FROM history_packets WHERE id = ?", packet_id)
    return _unpacked(blob) if blob else None


def _unpacked(blob: bytes) -> Packet:
    packet: Packet = pickle.loads(zlib.decompress(blob))
    return packet


def record(writer: Writer, packet: Packet, reply: Reply) -> None:
    """Write a reply's verdicts. Conflicts go first, so that a kill cannot lose one as read."""
    catalog = writer.catalog
    rows = catalog.rows("SELECT plan, answered FROM history_packets WHERE id = ?", packet.id)
    number, answered = rows[0] if rows else (None, False)
    outline = _outline(catalog)
    is_latest = number == outline.number
    sql = "SELECT 1 FROM history_packets WHERE plan = ? AND id != ? AND NOT answered"
    is_last = not catalog.value(sql, number, packet.id) and not (is_latest and outline.unplanned)
    is_scoped = is_latest and outline.is_scoped  # so it neither starts nor ends a whole audit
    with _plan_kept(writer, is_latest):
        verdict_folder.add_conflicts(
            writer, (c for c in reply.conflicts if isinstance(c, Conflict))
        )
        if packet.code:
            outdated = (c for c in reply.conflicts if isinstance(c, Outdated))
            verdict_folder.add_against_code(writer, packet.code, outdated)
        elif not answered:
            _record_as_read(writer, number, packet, is_last=is_last or is_scoped)
            if is_last and is_latest and not is_scoped:
                verdict_folder.end_audit(writer)
        catalog.run("UPDATE history_packets SET answered = 1 WHERE id = ?", packet.id)


def _record_as_read(writer: Writer, number: int | None, packet: Packet, *, is_last: bool) -> None:
    catalog = writer.catalog
    rows = catalog.rows("SELECT after, gone, private FROM history_plans WHERE plan = ?", number)
    if not rows:  # the cache was lost since, and with it what the packet was compared with
        return
    after, gone, private = rows[0]
    if not is_last:
        verdict_folder.add(writer, packet.unfinished, private=private)
    if written := verdict_folder.add_read(
        writer, after, gone.split(), packet.marks, private=private
    ):
        sql = "UPDATE history_plans SET after = ?, gone = '' WHERE plan = ?"
        catalog.run(sql, verdict_folder.last_id(written), number)


def tidy(writer: Writer) -> None:
    """Tidy the verdicts folder, and have the plans go on from the records that result."""
    with _plan_kept(writer, True):
        before = verdict_folder.last_id(verdict_folder.chain(writer.catalog))
        sql = "UPDATE history_plans SET after = ? WHERE after = ?"
        writer.catalog.run(sql, verdict_folder.tidy(writer), before)


@contextmanager
def _plan_kept(writer: Writer, foreseen: bool) -> Iterator[None]:
    """Keep the plan current across changes to the verdicts that it foresaw."""
    workspace, catalog = writer.workspace, writer.catalog
    outline = _outline(catalog)
    is_current = foreseen and outline.verdicts == _on_disk(workspace)
    yield
    if is_current:
        catalog.remember(_PLAN, json.dumps(outline._replace(verdicts=_on_disk(workspace))))
