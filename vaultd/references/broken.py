"""Raises findings for what a note says of the repository, and checks again when either changes.

Each question that checking a note puts to the repository is stored. A change then has only those
notes checked again whose questions may have a new answer.
"""

from __future__ import annotations

import marshal
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from vaultd import layout
from vaultd.code import index
from vaultd.code.outdated import outdated_record
from vaultd.links import backlinks
from vaultd.model import Backlink, Place
from vaultd.notes.parse import parse_note
from vaultd.references.gone import Disproof, disproofs
from vaultd.references.history import fates_of
from vaultd.references.kinds import BROKEN_REFERENCE
from vaultd.references.manifests import (
    UNOPENED,
    WITH_REQUIREMENTS,
    Manifest,
    Requirement,
    manifest_kind,
    parse_manifest,
)
from vaultd.references.mentions import Reference, extension, is_file_name
from vaultd.references.missing import Fate, Missing, Paths, ReferenceChecker, stem_of, told
from vaultd.references.names import Mention, claims_in
from vaultd.sources.source import NotFetchedError
from vaultd.store import findings, notes, privacy, repository, standing
from vaultd.store.catalog import Catalog, packed
from vaultd.store.check import Touched
from vaultd.store.findings import Detail, Record, raised
from vaultd.store.fragments import key_of
from vaultd.text.unicode import decode

HINT = "; did you mean "
_IGNORES = ".gitignore"
_FATE = "fate "  # begins a question to git's history
_HAS_CODE = "has code"


def recheck(catalog: Catalog, touched: Touched) -> None:
    repository = _StoredRepository(catalog, touched)
    edited = {file.path for file in touched.files if layout.is_note(file.path)}
    # Until links are rechecked, the neighbours are the notes that came, went or changed standing.
    waiting = sorted(edited | touched.neighbours | _notes_to_recheck(catalog, touched))
    # Git is asked for many notes at once, and those that were waiting for it are checked again.
    while waiting := [path for path in waiting if not _check(catalog, touched, path, repository)]:
        _ask_history(catalog, touched, repository.unanswered)
        repository.unanswered.clear()


def _check(catalog: Catalog, touched: Touched, source: str, repository: _StoredRepository) -> bool:
    """Store a note's findings and return True, unless they need an answer from git first."""
    references, mentions = named_in(catalog, source)
    note = catalog.config.coverage.from_top(source)
    repository.questions.clear()
    checker = ReferenceChecker(note, references, repository)
    broken, wrong = [], {}
    is_past = standing.of(catalog, source).state in ("archived", "expired")
    if notes.raises_findings(catalog, source) and not is_past:
        broken = list(checker.broken())
        wrong = disproofs(note, mentions, repository) if repository.has_code else {}
    if not repository.questions.isdisjoint(repository.unanswered):
        return False
    records = *_records(catalog, source, broken), *_disproved(catalog, touched, source, wrong)
    findings.replace(catalog, key_of("references", source), records)
    found = _backlinks(catalog, source, references, checker)
    backlinks.replace_mentions(catalog, touched, source, found)
    catalog.run("DELETE FROM reference_questions WHERE source = ?", source)
    rows = [(question, source) for question in repository.questions]
    catalog.db.executemany("INSERT INTO reference_questions VALUES (?, ?)", rows)
    return True


def _backlinks(
    catalog: Catalog, source: str, references: list[Reference], checker: ReferenceChecker
) -> Iterator[tuple[str, Backlink]]:
    for reference in references:
        is_mention = reference.form in ("path", "import") and layout.is_note(reference.target)
        if is_mention and (file := checker.file_of(reference)):
            target = catalog.config.coverage.from_vault(file)
            if target != source and notes.described(catalog, target):
                yield target, Backlink(source, reference.line, reference.context)


def _records(catalog: Catalog, source: str, broken: Iterable[Missing]) -> Iterator[Record]:
    seen: Counter[str] = Counter()
    once_a_line = {(each.reference.line, each.reference.target): each for each in broken}
    for missing in once_a_line.values():
        reference, suggestion, unchecked, _, fate, _ = missing
        seen[reference.target] += 1
        identity = reference.target, seen[reference.target]
        place = Place(source, reference.line, reference.context)
        if unchecked:
            message = f"`{reference.shown}` was not checked, since {unchecked}"
            yield from raised(catalog.config, notes.UNREADABLE, place, message, identity)
            continue
        moved = fate.successor if fate else ""
        if moved and not repository.kind_of(catalog, moved.rstrip("/")):
            moved = ""
        suggestion = moved or suggestion
        if not privacy.may_name(catalog, source, catalog.config.coverage.from_vault(suggestion)):
            suggestion = moved = ""
        message = _fault(missing)
        if fate and fate.commit and (moved or not fate.successor):
            message += f"; {told(fate)} " + (f"moved it to {moved}" if moved else "deleted it")
        if suggestion and not moved:
            message += f"{HINT}{suggestion}?"
        detail = Detail(reference.shown if reference.manifest else reference.target, suggestion)
        for record in raised(catalog.config, BROKEN_REFERENCE, place, message, identity):
            yield record._replace(detail=detail)


def _fault(missing: Missing) -> str:
    reference = missing.reference
    if reference.manifest:
        where = missing.place or f"any {reference.manifest}"
        return f"`{reference.shown}` is not defined in {where}"
    if reference.form == "import":
        return f"{reference.shown} imports a file that is not there"
    if reference.form == "entry":
        return f"the tree shows {missing.place}, which is not in the repository"
    if missing.is_elsewhere:
        return f"{reference.shown} is not where the command is run"
    return f"{reference.shown} is not in the repository"


def _disproved(
    catalog: Catalog, touched: Touched, source: str, wrong: Mapping[Mention, Disproof]
) -> Iterator[Record]:
    """Yield a finding for each line that gives one of these as true today."""
    if not (data := wrong and touched.read(source)):
        return
    config, seen = catalog.config, Counter[str]()
    claims = claims_in(parse_note(source, data, github=True), wrong)
    for mention, place in {(m.name, place.line): (m, place) for m, place in claims}.values():
        why, successor, proof = wrong[mention]
        if successor and re.search(rf"(?<![\w.-]){re.escape(successor)}(?!\w)", place.quote):
            continue
        seen[mention.name] += 1
        identity = mention.form, mention.name, seen[mention.name]
        if mention.form == "name":
            for record in raised(config, BROKEN_REFERENCE, place, why, identity):
                yield record._replace(detail=Detail(f"`{mention.name}`"))
            continue
        code = [replace(proof, path=config.coverage.from_vault(proof.path))] if proof else []
        if all(privacy.may_name(catalog, source, each.path) for each in code):
            yield from outdated_record(config, place, code, why, identity)


def named_in(catalog: Catalog, source: str) -> tuple[list[Reference], list[Mention]]:
    found = catalog.value("SELECT found FROM note_references WHERE source = ?", source)
    references, mentions = marshal.loads(found) if found else ((), ())
    return list(map(Reference._make, references)), list(map(Mention._make, mentions))


def _notes_to_recheck(catalog: Catalog, touched: Touched) -> set[str]:
    """Store the manifests that changed, and return the notes that may now get other answers."""
    questions = {f"manifest {kind}" for kind in _store_manifests(catalog, touched)}
    had_code = bool(catalog.recall(_HAS_CODE))
    catalog.remember(_HAS_CODE, "yes" * index.has_any(catalog))
    if catalog.fresh:
        return set()
    questions.update(_new_fates(catalog, touched))
    if had_code != index.has_any(catalog):
        return set(catalog.column("SELECT source FROM note_references"))
    questions.update(f"name {name}" for name in touched.repository.code_names)
    questions.update(f"file {path}" for path in touched.repository.written)
    if touched.repository.closed or touched.repository.has_new_ignores:
        questions.add(f"manifest {_IGNORES}")
    for path in touched.repository.names:
        questions.add(f"stem {repository.key_of(stem_of(path))}")
        questions.add(f"folder {layout.folder_of(path)}")
        questions.add(f"extension {extension(path)}")
    sql = "SELECT source FROM reference_questions WHERE question = ?"
    return {source for question in questions for source in catalog.column(sql, question)}


def _new_fates(catalog: Catalog, touched: Touched) -> list[str]:
    """Ask git again if its history has changed, and return the questions with a new answer."""
    if not repository.has_new_history(catalog, touched.root):
        return []
    old: dict[str, bytes | None] = dict(catalog.rows("SELECT * FROM reference_fates"))
    sql = "SELECT 1 FROM reference_questions WHERE question = ?"
    catalog.run("DELETE FROM reference_fates")
    catalog.remember(repository.HISTORY, "")
    _ask_history(catalog, touched, {question for question in old if catalog.value(sql, question)})
    return [q for q, fate in catalog.rows("SELECT * FROM reference_fates") if fate != old[q]]


def _ask_history(catalog: Catalog, touched: Touched, questions: set[str]) -> None:
    fates: dict[str, Fate] = {}
    gap = ""
    keys = [question.removeprefix(_FATE) for question in questions]
    if keys:
        # Taken first and once, so that a commit made meanwhile is noticed the next time.
        mark = catalog.recall(repository.HISTORY) or repository.history_now(catalog, touched.root)
        catalog.remember(repository.HISTORY, mark)
        fates, gap = fates_of(catalog, touched.root, keys)
    catalog.remember(repository.HISTORY_GAP, gap)
    rows = ((_FATE + key, packed(fates[key][:]) if key in fates else None) for key in keys)
    catalog.db.executemany("INSERT INTO reference_fates VALUES (?, ?)", rows)


def _store_manifests(catalog: Catalog, touched: Touched) -> Iterator[str]:
    """Store the manifests that changed, and yield the kind of each that says something new."""
    for path in touched.repository.written:
        if not (kind := manifest_kind(path)):
            continue
        new = _packed_manifest(catalog, touched, path)
        where = "WHERE kind = ? AND path = ?"
        if new != catalog.value(f"SELECT lines FROM manifests {where}", kind, path):
            catalog.run(f"DELETE FROM manifests {where}", kind, path)
            if new:
                catalog.run("INSERT INTO manifests VALUES (?, ?, ?)", kind, path, new)
            yield kind


def _packed_manifest(catalog: Catalog, touched: Touched, path: str) -> bytes | None:
    """Return what is kept of a manifest, or None if it is gone."""
    data = _content(touched, path)
    if "/" in path and repository.kind_of(catalog, path) == "closed":
        # A sparse checkout has left it out, so it may define anything.
        return packed(UNOPENED._replace(fault="is not checked out")[:])
    if data is not None:
        return packed(tuple(parse_manifest(path, decode(data).text)))
    return packed(tuple(UNOPENED)) if repository.kind_of(catalog, path) == "file" else None


def _content(touched: Touched, path: str) -> bytes | None:
    with suppress(NotFetchedError):  # a partial clone has only the names of older files
        return touched.repository.read(path)
    return None


class _StoredRepository:
    """Answers from the catalog, and keeps the `questions`. It caches, so it lasts one update."""

    def __init__(self, catalog: Catalog, touched: Touched) -> None:
        self.questions: set[str] = set()
        self.unanswered: set[str] = set()  # the questions that git has yet to be asked
        self.has_code = index.has_any(catalog)
        self._catalog, self._read = catalog, partial(_content, touched)
        self._presence = cache(partial(index.presence, catalog))
        self._with_stem = cache(lambda stem: Paths(_paths(repository.with_stem(catalog, stem))))
        self._children = cache(lambda folder: _paths(repository.children(catalog, folder)))
        self._has_extension = cache(partial(repository.has_extension, catalog))
        self._manifests = cache(self._read_manifests)
        self._requirements = cache(self._read_requirements)

    def with_stem(self, stem: str) -> Paths:
        self.questions.add(f"stem {repository.key_of(stem)}")
        return self._with_stem(stem)

    def children(self, folder: str) -> Sequence[str]:
        self.questions.add(f"folder {folder.rstrip('/')}")
        return self._children(folder.rstrip("/"))

    def has_extension(self, extension: str) -> bool:
        self.questions.add(f"extension {extension}")
        return self._has_extension(extension)

    def is_unknown(self, path: str) -> bool:
        self.questions.add(f"manifest {_IGNORES}")
        if repository.is_unknown(self._catalog, path.rstrip("/")):
            return True
        whole = path if is_file_name(path) else f"{path.rstrip('/')}/file"  # which `dir/*` covers
        return bool(repository.ignored_start(self._catalog, whole, in_doubt=True))

    def manifests(self, kind: str) -> Mapping[str, Manifest]:
        self.questions.add(f"manifest {kind}")
        return self._manifests(kind)

    def requirements(self) -> Mapping[str, Sequence[tuple[str, Requirement]]]:
        self.questions.update(f"manifest {kind}" for kind in WITH_REQUIREMENTS)
        return self._requirements()

    def presence(self, name: str) -> str | None:
        self.questions.add(f"name {name}")
        return self._presence(name)

    def text(self, path: str) -> str | None:
        self.questions.add(f"file {path}")
        if (data := self._read(path)) is not None:
            return decode(data).text
        is_there = repository.kind_of(self._catalog, path) in ("file", "closed")
        return None if is_there or repository.is_unknown(self._catalog, path) else ""

    def fate(self, key: str) -> Fate | None:
        if not self.has_code:
            return None
        self.questions.add(question := _FATE + key)
        rows = self._catalog.column("SELECT fate FROM reference_fates WHERE question = ?", question)
        if not rows:
            self.unanswered.add(question)
        return Fate(*marshal.loads(rows[0])) if any(rows) else None

    def _read_manifests(self, kind: str) -> dict[str, Manifest]:
        sql = "SELECT path, lines FROM manifests WHERE kind = ? ORDER BY path"
        rows = self._catalog.rows(sql, kind)
        return {path: Manifest(*marshal.loads(blob)) for path, blob in rows}

    def _read_requirements(self) -> dict[str, list[tuple[str, Requirement]]]:
        found = defaultdict(list)
        for kind in WITH_REQUIREMENTS:
            for path, manifest in self._manifests(kind).items():
                for requirement in map(Requirement._make, manifest.requirements):
                    found[requirement.package].append((path, requirement))
        return dict(found)


def _paths(rows: Iterable[tuple[str, str]]) -> list[str]:
    """Return sorted paths, with "/" after a folder. A closed one, as a symlink, is given twice."""
    endings = {"file": ("",), "folder": ("/",), "closed": ("", "/")}
    return sorted(path + ending for path, kind in rows for ending in endings[kind])
