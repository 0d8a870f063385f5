"""Recording the replies that an agent writes as files: to a packet, or to dismiss a finding."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING

from vaultd import layout
from vaultd.audit import dismissals
from vaultd.audit.packets import Packet
from vaultd.audit.replies import MOST_CHARACTERS, UnusableError, read_reply
from vaultd.audit.verdicts import digest
from vaultd.errors import VaultError
from vaultd.reports import markdown
from vaultd.reports.writer import Output, Writer
from vaultd.store import due
from vaultd.store.catalog import Catalog
from vaultd.store.check import Check, File, Touched
from vaultd.text.unicode import decode
from vaultd.text.wording import count

if TYPE_CHECKING:
    from vaultd.audit.pending import Plan

REPLIES = "replies"
NOTHING_PENDING = "Nothing is pending: a judge has read every line that it may."
_RECEIPT = ".receipt.md"
_RUN_BY_PLUGINS = re.compile(r"[<%](?=%)|:(?=:)")  # even inside a code block
_DISMISS = re.compile(r'"dismiss"\s*:')
_SCHEMA = """
CREATE TABLE replies (path TEXT PRIMARY KEY, reply TEXT NOT NULL) WITHOUT ROWID;
"""


def offer(packets: Plan) -> str:
    """Return the next packet and what to do with it, as markdown."""
    if not packets:
        return f"{NOTHING_PENDING}\n"
    packet = packets[0]
    # Every row of an excerpt starts with a number or "===", so none can close the fence.
    text = _RUN_BY_PLUGINS.sub(r"\g<0> ", packet.text)
    return (
        f"Pending: {packets.cost}. Read this one, write your reply to "
        f"`{layout.REPLIES}/{packet.id}.json`, and then ask for the next.\n\n"
        f"```text\n{text}```\n"
    )


def _store(catalog: Catalog, touched: Touched, file: File, _: None) -> None:
    catalog.run("DELETE FROM replies WHERE path = ?", file.path)
    if file.data is not None:
        text = decode(file.data).text[: MOST_CHARACTERS + 1]
        catalog.run("INSERT INTO replies VALUES (?, ?)", file.path, text)
    due.mark(catalog, REPLIES, [file.path])


def _publish(writer: Writer) -> None:
    """Record each new reply, and say in a receipt what came of it."""
    from vaultd.audit import pending

    catalog = writer.catalog
    texts = dict(catalog.run("SELECT path, reply FROM replies"))
    new = [path for path in due.keys(catalog, REPLIES) if path in texts]
    answered = writer.known(layout.ANSWERS, _RECEIPT)
    for path in [path for path in new if _DISMISS.search(texts[path])]:
        _take_dismissal(writer, path, texts[path])
        new.remove(path)
    unknown = [path for path in new if not pending.packet_named(catalog, _id_of(path))]
    if not answered.issuperset(map(_receipt_path, unknown)):  # the cache may have been lost
        pending.pending(writer.workspace, lambda work: work(catalog), enough=1)
    if new:
        pending.tidy(writer)
    for path in new:
        packet = pending.packet_named(catalog, _id_of(path))
        if packet or _receipt_path(path) not in answered:
            _write_receipt(writer, path, _take(writer, packet, path, texts[path]))
    writer.keep_only(layout.ANSWERS, _RECEIPT, set(map(_receipt_path, texts)))


def _write_receipt(writer: Writer, path: str, sentences: list[str]) -> None:
    rows = (f"{markdown.escape(sentence)}\n" for sentence in sentences)
    receipt = markdown.note(f"Reply {markdown.escape(_id_of(path))}", "\n".join(rows))
    writer.write(_receipt_path(path), receipt, REPLIES, path)


def _take_dismissal(writer: Writer, path: str, text: str) -> None:
    """Act on a dismissal once, so that a lost cache cannot overrule a later change of the tick."""
    answers = f"This answers the reply whose key is {digest(text, 8)}."
    if answers.encode() not in writer.read(_receipt_path(path)):
        try:
            outcome = _dismiss(writer, _id_of(path), text)
        except (UnusableError, VaultError) as error:
            outcome = _refused(writer, path, error)
        _write_receipt(writer, path, [outcome, answers])


def _dismiss(writer: Writer, finding_id: str, text: str) -> str:
    try:
        dismiss = json.loads(text)["dismiss"]
    except (ValueError, TypeError, KeyError, RecursionError):
        dismiss = None
    if not isinstance(dismiss, bool):
        raise UnusableError('it should be {"dismiss": true} or {"dismiss": false}')
    if not dismissals.by_id(writer, finding_id, dismiss=dismiss):
        raise UnusableError("no conflict has that id")
    return "Dismissed." if dismiss else "No longer dismissed."


def _refused(writer: Writer, path: str, error: Exception) -> str:
    writer.workspace.warn(f"{path} was not recorded: {error}")
    return f"Not recorded: {error}."


def _take(writer: Writer, packet: Packet | None, path: str, text: str) -> list[str]:
    from vaultd.audit import pending

    try:
        if packet is None:
            raise UnusableError("no packet has that id; ask for the next one")
        if len(text) > MOST_CHARACTERS:
            raise UnusableError(f"it is longer than {MOST_CHARACTERS:,} characters")
        reply = read_reply(text, packet)
        pending.record(writer, packet, reply)
    except (UnusableError, VaultError) as error:
        return [_refused(writer, path, error)]
    for cause in reply.dropped:
        writer.workspace.warn(f"dropped a conflict from {path}: {cause}")
    dropped = (f"Dropped a conflict: {cause}." for cause in reply.dropped)
    return [f"Recorded, with {count(len(reply.conflicts), 'conflict')}.", *dropped]


def _id_of(path: str) -> str:
    return layout.file_name(path).rpartition(".")[0]


def _receipt_path(path: str) -> str:
    return f"{layout.ANSWERS}/{_id_of(path)}{_RECEIPT}"


CHECK = Check(REPLIES, schema=_SCHEMA, store=_store, owns=layout.is_reply)
OUTPUT = Output(REPLIES, (), _publish, in_one_transaction=False, writes_verdicts=True)
