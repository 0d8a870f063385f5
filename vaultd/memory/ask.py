"""Stores the requests that are written into the ask folder, and writes their answers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from urllib.parse import unquote

from vaultd import layout
from vaultd.conflicts.left_behind import LeftBehind, left_behind
from vaultd.links import targets
from vaultd.links.backlinks import backlinks as backlinks_to
from vaultd.links.targets import Namer
from vaultd.memory import note_findings
from vaultd.model import Backlink, Finding, Place
from vaultd.notes.parse import frontmatter_and_body
from vaultd.reports import markdown
from vaultd.reports.writer import Output, Writer
from vaultd.sources.source import BLOCKED
from vaultd.store import due, standing
from vaultd.store.catalog import Catalog, inside
from vaultd.store.check import Check, File, Touched
from vaultd.store.notes import why_unread
from vaultd.store.standing import Standing
from vaultd.store.workspace import Workspace
from vaultd.text.unicode import decode

_SCHEMA = """
CREATE TABLE asks (path TEXT PRIMARY KEY, request TEXT NOT NULL) WITHOUT ROWID;
"""

_LINK = re.compile(r"!?\[\[(?P<wiki>[^\[\]]*)\]\]|!?\[[^\[\]]*\]\(<?(?P<inline>[^()<>:\[\]]*)>?\)")
_BULLET = re.compile(r"^(?:[-*+]|\d{1,9}[.)])\s+(?:\[.\]\s+)?")
_FILE = re.compile(r"[^?\s][^?]*\.(?:mdc?|canvas|jsonl)", re.IGNORECASE)
_FILE_IN_PROSE = re.compile(r"`([^`]+)`|(?<![^\s(\"'])([^\s(\"'`]+\.(?:mdc?|canvas|jsonl))\b")
# With a link, these ask for the note's findings and not for passages about problems.
_CHECKING = re.compile(
    r"""\b(?: (?:re)?check | review | verify | problems? | issues? | findings? | errors? | wrong
            | broken? | break | (?:back)?links? | conflicts? | contradicts? | fine | notes?
            | wrote | edited | changed | updated | periksa | cek | masalah )\b""",
    re.IGNORECASE | re.VERBOSE,
)

_AUDIT = re.compile(r"^[-*+ \t]*`?audit`?[.!]?[ \t\r]*$", re.IGNORECASE | re.MULTILINE)
_LEAST_SHARE = 400  # tokens for each question, since a request cannot name a budget

# Gives the text that offers the audit's next packet.
OfferPacket = Callable[[Workspace, Catalog], str]


def _store(catalog: Catalog, touched: Touched, file: File, _: None) -> None:
    path, data = file.path, file.data
    if data is None:
        catalog.run("DELETE FROM asks WHERE path = ?", path)
    else:
        catalog.run("INSERT OR REPLACE INTO asks VALUES (?, ?)", path, decode(data).text)
    for target in (path, layout.answer_path(path)):
        (targets.remove if data is None else targets.add)(catalog, touched, target)
    due.mark(catalog, "answers", [path])


def _request_texts(catalog: Catalog) -> dict[str, str]:
    return dict(catalog.run("SELECT path, request FROM asks"))


def _unreadable_requests(catalog: Catalog) -> dict[str, str]:
    """Return the requests that could not be read, each with the cause."""
    sql = "SELECT path, digest, stamp FROM files WHERE path > ? AND path < ?"
    return {
        path: cause.removeprefix(BLOCKED)
        for path, digest, stamp in catalog.rows(sql, *inside(layout.ASK))
        if layout.is_ask(path) and (cause := stamp or digest).startswith(BLOCKED)
    }


def answers_output(offer_packet: OfferPacket) -> Output:
    """Return the output that writes an answer to each request."""
    publish, answers = partial(_publish, offer_packet), layout.answer_path("*.md")
    # A lookup may have to mend the search index, which commits as it goes.
    return Output("answers", (), publish, in_one_transaction=False, others=(answers,))


def _publish(offer_packet: OfferPacket, writer: Writer) -> None:
    catalog = writer.catalog
    texts, unreadable = _request_texts(catalog), _unreadable_requests(catalog)
    for path in due.keys(catalog, "answers"):
        if path in unreadable:
            text = _unreadable(path, unreadable[path])
        elif path in texts:
            text = _answer(writer.workspace, catalog, path, texts[path], offer_packet)
        else:
            continue
        writer.write(layout.answer_path(path), markdown.as_paths(text), "answers", path)
    wanted = set(map(layout.answer_path, texts | unreadable))
    writer.keep_only(layout.ANSWERS, ".answer.md", wanted)


def _answer(
    workspace: Workspace, catalog: Catalog, path: str, request: str, offer_packet: OfferPacket
) -> str:
    rest, wants_packet = _AUDIT.subn("", request)
    namer = Namer(catalog)
    names, prose = _read_request(rest, f"{workspace.root.as_posix()}/", namer)
    files = {found or name: found for name in names for found in [namer.file_named(name)]}
    parts = [_about(catalog, name, found) for name, found in files.items()]
    if prose:
        parts.append(_lookup(workspace, catalog, prose))
    if wants_packet:
        parts.append(offer_packet(workspace, catalog))
    return _reply(path, request, parts)


def _read_request(request: str, root: str, namer: Namer) -> tuple[list[str], str]:
    """Split a request into the files that it names and the prose to look up.

    `root` is how an absolute path in the vault begins.
    """
    from vaultd.search.lookup import FENCED

    frontmatter, body = frontmatter_and_body(request)
    if frontmatter.properties:  # otherwise the two `---` lines only frame the question
        request = body
    in_code = {line for block in FENCED.finditer(request) for line in block[2].split("\n")}
    names, prose = [], []
    for line in request.split("\n"):
        bare = _BULLET.sub("", line.strip())
        if named := _only_links(bare) or _path(bare, root, namer):
            names += named
        elif line in in_code:
            prose.append(line)
        else:
            names += (named := list(_mentioned(bare, root, namer)))
            if not (named and _only_asks_for_a_check(bare)):
                prose.append(_LINK.sub(lambda link: _as_words(link, namer), line))
    text = "\n".join(prose)
    # Text that says nothing, such as a greeting, is looked up only if no file is named.
    if names and (_only_asks_for_a_check(text) or not _says_anything(text)):
        return names, ""
    return names, text if any(map(str.isalnum, text)) else ""


def _says_anything(text: str) -> bool:
    from vaultd.search.lookup import sentences

    return next(sentences(text), None) is not None


def _target(link: re.Match[str]) -> str:
    return re.split(r"\\?\||#", link["wiki"] or unquote(link["inline"] or ""))[0].strip()


def _only_links(line: str) -> list[str]:
    """Return the notes that a line links to, if it holds nothing else."""
    if _LINK.sub("", line).strip(" \t,;.`"):
        return []
    return list(filter(None, map(_target, _LINK.finditer(line))))


def _is_meant(link: re.Match[str], namer: Namer) -> bool:
    """Whether a match is a link. `[[ -f x ]]` and `calls[0](x)` are code, unless a note's name."""
    name = _target(link)
    return bool(name and ((link["wiki"] and link["wiki"][0] != " ") or namer.find(name)))


def _mentioned(line: str, root: str, namer: Namer) -> Iterator[str]:
    yield from (_target(link) for link in _LINK.finditer(line) if _is_meant(link, namer))
    for file in _FILE_IN_PROSE.finditer(_LINK.sub("", line)):
        yield from filter(namer.find, _path(file[1] or file[2], root, namer))


def _only_asks_for_a_check(line: str) -> bool:
    rest, checks = _CHECKING.subn("", _FILE_IN_PROSE.sub("", _LINK.sub("", line)))
    return bool(checks) and not _says_anything(rest)


def _as_words(link: re.Match[str], namer: Namer) -> str:
    return layout.stem(_target(link)) if _is_meant(link, namer) else link[0]


def _path(line: str, root: str, namer: Namer) -> list[str]:
    """Return the file that a line is the path of, if it is one."""
    path = line.strip("`\"'").replace("\\", "/").removeprefix(root).removeprefix("./")
    path = layout.without_line(path)
    if _FILE.fullmatch(path) or "/" in path:
        # A sentence may end in a file name, so a path with spaces counts only if it is known.
        missing_file = _FILE.fullmatch(path) and (" " not in path or namer.is_linked(path))
        return [path] if missing_file or namer.find(path) else []
    return []


def _about(catalog: Catalog, name: str, path: str | None) -> str:
    found = note_findings.about(catalog, [name])
    if unread := why_unread(catalog, path or name):
        return _about_unread(name, unread, found, backlinks_to(catalog, path) if path else [])
    if path is None:
        return _about_missing(name, found)
    said = _about_note(path, standing.of(catalog, path), found, backlinks_to(catalog, path))
    return said + "".join(map(_left_behind, left_behind(catalog, [path])))


def _lookup(workspace: Workspace, catalog: Catalog, message: str) -> str:
    from vaultd.search.lookup import LOOKUP_BUDGET, cited_passages
    from vaultd.search.searcher import Searcher  # loads Whoosh, which only a question needs

    replies = Searcher(workspace, catalog, masked=True).look_up(message)
    budget = max(LOOKUP_BUDGET, _LEAST_SHARE * sum(bool(r.hits) for r in replies))
    return f"## Passages\n\n{cited_passages(replies, budget)}"


def _reply(path: str, request: str, parts: Sequence[str]) -> str:
    """Return the answer's note. It repeats the request, to tell it from an earlier answer."""
    repeated = markdown.callout(
        "question", "Request", map(markdown.escape_line, request.splitlines())
    )
    advice = "The request is empty. Write a question, or a link to a note on a line of its own."
    return _note(path, repeated + ("\n".join(parts) or advice))


def _unreadable(path: str, cause: str) -> str:
    return _note(path, f"The request cannot be read: {markdown.escape(cause)}.")


def _note(path: str, body: str) -> str:
    return markdown.note(f"Answer to {markdown.escape(layout.stem(path))}", body)


def _about_note(
    path: str, standing: Standing, found: Sequence[Finding], backlinks: Sequence[Backlink]
) -> str:
    linked = _backlinks(backlinks) or "No backlinks.\n"
    return f"## {markdown.link(path)}\n\n{_state(standing)}{_findings(found)}\n{linked}"


def _about_unread(
    name: str, why: str, found: Sequence[Finding], backlinks: Sequence[Backlink]
) -> str:
    listed = f"{_findings(found)}\n" if found else ""
    said = markdown.prose_line(why)
    return f"## {markdown.escape(name)}\n\n{said}.\n\n{listed}{_backlinks(backlinks)}"


def _left_behind(left: LeftBehind) -> str:
    cited = "".join(f"- {markdown.cite_and_quote(place)}\n" for place in left.lines)
    return f"\nAn edit of {markdown.cite(left.changed)} {markdown.escape(left.change)}:\n\n{cited}"


def _backlinks(backlinks: Sequence[Backlink]) -> str:
    cited = [f"- {markdown.cite_and_quote(Place(b.path, b.line, b.context))}\n" for b in backlinks]
    return "Backlinks:\n\n" + "".join(cited) if cited else ""


def _state(standing: Standing) -> str:
    if standing.state == "archived" and standing.detail:
        return f"It is archived, in favour of {markdown.link(standing.detail)}.\n\n"
    words = {"archived": "archived", "expired": "expired", "draft": "a draft"}
    return f"It is {words[standing.state]}.\n\n" if standing.state in words else ""


def _about_missing(name: str, found: Sequence[Finding]) -> str:
    return f"## {markdown.escape(name)}\n\nNo file has this name.\n\n{_findings(found)}"


def _findings(found: Sequence[Finding]) -> str:
    # Skip orphans, since the answer already says "No backlinks".
    lines = [_finding(finding) for finding in found if finding.kind != "orphan"]
    return "Findings:\n\n" + "".join(lines) if lines else "There are no findings.\n"


def _finding(finding: Finding) -> str:
    where = markdown.cite(Place(finding.path, finding.line, ""))
    own = f"- {finding.severity}, {finding.kind}, {where}: {markdown.escape(finding.message)}\n"
    # The message names the first of the others, and only counts the rest.
    others = finding.related if len(finding.related) > 1 else ()
    return own + "".join(f"  - {markdown.cite_and_quote(place)}\n" for place in others)


CHECK = Check("requests", schema=_SCHEMA, store=_store, owns=layout.is_ask)
