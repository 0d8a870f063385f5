"""Runs searches and lookups, and marks each hit that is archived or disputed."""

from __future__ import annotations

import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property, partial
from itertools import islice
from pathlib import PurePosixPath
from typing import TypeVar

from vaultd import layout
from vaultd.conflicts.stored import open_conflicts
from vaultd.errors import VaultError
from vaultd.model import Hit, Place
from vaultd.search import indexing
from vaultd.search.documents import attachments, key_at, load_document
from vaultd.search.keywords import SearchIndex, respell
from vaultd.search.lookup import Reply, replies
from vaultd.search.matching import Matcher, filtered, is_in_path, read_query, unsupported
from vaultd.search.meaning import Likeness, blend_with_meaning
from vaultd.search.postings import PROPERTY, PROPERTY_SEPARATOR
from vaultd.search.query import Filter, Group, Node, Text, leaves
from vaultd.search.ranking import Ranked, Scorer, rank
from vaultd.search.related import similar_notes, unlinked_mentions
from vaultd.search.relevance import Subject, without_unspaced_grammar
from vaultd.search.vectors import Vectors
from vaultd.search.words import (
    Memo,
    fold,
    folded_words,
    is_identifier,
    name_key,
    parts_of,
    words_in,
)
from vaultd.store import findings, notes, privacy, standing
from vaultd.store.catalog import Catalog
from vaultd.store.origins import fact_id_of, path_of
from vaultd.store.standing import Standing
from vaultd.store.workspace import Workspace
from vaultd.text.secrets import mask_known, mask_private_keys

T = TypeVar("T")

_LOOKUP_CANDIDATES = 30
_EMBEDDING_SECONDS = 0.5  # what a search may spend on passages that have no vector yet
# In a wiki's lookups, the weight of a source and of a draft, where a page weighs 1.
_SOURCE_SHARE, _DRAFT_SHARE = 0.5, 0.25
_DRAFTS = re.compile(r"(?:^|/)_?drafts?/", re.IGNORECASE)

_MOST_WEIGHED = 200  # passages beyond those asked for, in looking for relevant ones
_ALIKE = 0.45  # a cosine that makes up for having too few of a question's words
_SHORTEST_PREFIX = 3
_ATTACHMENT_SHARE = 3  # attachments get one hit in this many, plus any that passages leave free


@dataclass(frozen=True)
class Results:
    """A search's hits, with what else the user should be told."""

    hits: list[Hit]
    suggestion: str | None  # with no hit, the query respelled
    types: list[str] | None  # the types that exist, if the one asked for does not
    archived: int  # notes that match too, and were left out as archived or expired
    archived_facts: int
    remarks: list[str]  # on operators that are not supported


@dataclass(frozen=True)
class Searcher:
    """Searches an up-to-date catalog. It can include one agent's drafts, and the archive."""

    workspace: Workspace
    catalog: Catalog
    agent: str = ""
    include_archived: bool = False
    masked: bool = False  # for whatever is written to a file or given to a model

    def search(self, query: str, limit: int, of_type: str | None = None) -> list[Hit]:
        files = attachments(self.catalog)
        return self._marked(self._ask(lambda finder: finder.search(query, limit, of_type, files)))

    def results(self, query: str, limit: int, of_type: str | None = None) -> Results:
        with_archive = replace(self, include_archived=True)
        standings = standing.everyone(self.catalog).items()
        left_out = {key for key, s in standings if with_archive._weight(s) > self._weight(s)}

        def ask(finder: Finder) -> Results:
            hits = finder.search(query, limit, of_type, attachments(self.catalog))
            archived = finder.matching(query, of_type, left_out)
            facts = sum(bool(fact_id_of(key)) for key in archived)
            return Results(
                hits=self._marked(hits),
                suggestion=None if hits or self._hidden else respell(query, finder.index),
                types=finder.types_instead_of(of_type) if of_type and not hits else None,
                archived=len(archived) - facts,
                archived_facts=facts,
                remarks=unsupported(query, finder.index, of_type),
            )

        return self._ask(ask)

    def look_up(self, message: str) -> list[Reply]:
        found = self._ask(
            lambda finder: replies(message, partial(finder.relevant, limit=_LOOKUP_CANDIDATES)),
            self._behind_pages(),
        )
        return [Reply(question, hits and self._marked(hits)) for question, hits in found]

    def related(self, path: str, limit: int) -> tuple[list[Hit], list[Hit]]:
        """Return the notes that resemble this one, and its unlinked mentions."""
        note, limit = load_document(self.catalog, path), max(0, limit)
        if not note:
            raise VaultError(f"{path} is not an indexed note")
        similar = self._ask(lambda f: similar_notes(note, f.index, limit))
        mentions = self._ask(lambda f: list(islice(unlinked_mentions(note, f.index), limit)))
        return self._marked(similar), self._marked(mentions)

    def _behind_pages(self) -> Iterator[tuple[str, float]]:
        """Yield a wiki's sources, drafts and log, each with its weight, where a page weighs 1."""
        config = self.catalog.config
        for path in notes.paths(self.catalog) if config.wiki else ():
            is_draft = config.agent_of(path) or _DRAFTS.search(path)
            if config.is_source(path):
                yield path, _SOURCE_SHARE
            elif is_draft or config.is_wiki_log(path):
                yield path, _DRAFT_SHARE

    def _ask(self, question: Callable[[Finder], T], shares: Iterable[tuple[str, float]] = ()) -> T:
        catalog = self.catalog
        weights = {key: self._weight(s) for key, s in standing.everyone(catalog).items()}
        weights |= {key: weights.get(key, 1) * share for key, share in shares}
        weights |= dict.fromkeys(self._hidden, 0)

        def attempt() -> T:
            if vectors := indexing.vectors_for(self.workspace, catalog):
                deadline = time.monotonic() + _EMBEDDING_SECONDS
                indexing.embed(self.workspace, vectors, lambda: time.monotonic() > deadline)
            folder, load = indexing.folder_of(catalog), partial(load_document, catalog)
            index = SearchIndex(folder, load, catalog.config.languages, weights)
            give_up = partial(indexing.give_up_vectors, self.workspace)
            with closing(index.snapshot):
                return question(Finder(index, vectors, give_up))

        return indexing.with_index(self.workspace, catalog, attempt)

    @cached_property
    def _hidden(self) -> list[str]:
        """The keys of the documents whose files the catalog is hiding."""
        hidden = self.catalog.hidden
        keys = self.catalog.column("SELECT key FROM documents") if hidden else []
        return [key for key in keys if path_of(key) in hidden]

    def _weight(self, of: Standing) -> float:
        own = of.detail.lower() == self.agent.lower()
        shown = {
            "live": True,
            "draft": own,
            "archived": self.include_archived,
            "expired": self.include_archived and (own or not of.detail),
            "repeat": False,
        }
        return of.weight if shown[of.state] else 0

    def _marked(self, hits: list[Hit]) -> list[Hit]:
        """Add to each hit whether it is archived, and the lines that conflict with it."""
        conflicts: dict[str, list[tuple[int, list[Place]]]] = defaultdict(list)
        paths = {hit.path for hit in hits}
        for record in open_conflicts(self.catalog, paths):
            sides = findings.sides(record)
            for side in sides:
                if shown := [place for place in side if place.path in paths]:
                    others = [p for other in sides if other is not side for p in other]
                    for place in shown:
                        conflicts[place.path].append((place.line, others))
        return [self._mark(hit, conflicts[hit.path]) for hit in hits]

    def _mark(self, hit: Hit, conflicts: list[tuple[int, list[Place]]]) -> Hit:
        origin = key_at(self.catalog, hit.path, hit.line)
        state = standing.of(self.catalog, origin).state
        disputing = (
            p for line, others in conflicts if hit.line <= line <= hit.end_line for p in others
        )
        if self.masked and (text := self._masked(hit)) != hit.text:
            hit = replace(hit, text=text, highlights=())
        return replace(
            hit,
            archived=state in ("archived", "expired"),
            conflicts=tuple(dict.fromkeys(disputing)),
            fact_id=fact_id_of(origin),
        )

    def _masked(self, hit: Hit) -> str:
        lines = (Place(hit.path, line, "") for line in range(hit.line, hit.end_line + 1))
        secrets = privacy.secrets_at(self.catalog, lines)
        rows = mask_private_keys(hit.text).split("\n")
        return "\n".join(mask_known(row, secrets) for row in rows)


@dataclass(frozen=True)
class Finder:
    """Finds hits in an open index.

    If the vectors or their model fail, `without_vectors` is told why, and words alone rank.
    """

    index: SearchIndex
    vectors: Vectors | None = None
    without_vectors: Callable[[VaultError], None] = lambda _: None

    def search(
        self, query: str, limit: int, of_type: str | None = None, attachments: Collection[str] = ()
    ) -> list[Hit]:
        """Return the best hits. `of_type` is a `[type:...]` filter on the whole query."""
        passages, scorer, matcher, named = self._rank(query, of_type, complete=True)
        limit = max(0, limit)
        hits = [scorer.hit(ranked, self.index) for ranked in islice(passages, limit)]
        shown = sum(map(self.index.is_shown, named))
        return _with_attachments(hits, shown, attachments, matcher, limit)

    def matching(self, query: str, of_type: str | None, keys: Collection[str]) -> list[str]:
        """Return those of these documents that the query finds, whether or not they are shown."""
        if not keys:
            return []
        matcher, named = read_query(query, self.index, of_type, complete=True)
        key = self.index.snapshot.key
        numbers = (n for n in matcher.candidates() | named.keys() if key(n) in keys)
        return [key(number) for number in numbers if number in named or matcher.admits(number)]

    def relevant(self, question: str, limit: int) -> list[Hit]:
        """Return the passages likeliest to answer, less repeats and weak matches.

        No word is tried as a prefix, or a question about "cats" would match "catalog".
        """
        question = without_unspaced_grammar(question)
        passages, scorer, matcher, _ = self._rank(question, None, complete=False)
        subject = Subject(matcher.text, scorer.keywords, self.index)
        hits: dict[str, Hit] = {}
        for ranked in islice(passages, max(0, limit) + _MOST_WEIGHED):
            if len(hits) >= limit:
                break
            is_covered = subject.coverage(ranked.number, ranked.slot) >= subject.least_coverage
            if is_covered or ranked.likeness >= _ALIKE:
                share = subject.directness(ranked.number, ranked.slot)
                hit = scorer.hit(ranked._replace(score=ranked.score * share), self.index)
                hits.setdefault(folded_words(hit.text), hit)
        return sorted(hits.values(), key=lambda hit: -hit.score)

    def types_instead_of(self, of_type: str) -> list[str] | None:
        """Return the types that exist, the closest first, or None if this is one of them."""
        snapshot, shown = self.index.snapshot, self.index.is_shown
        if any(map(shown, filtered(snapshot, Filter("property", of_type, "type")))):
            return None
        prefix = f"type{PROPERTY_SEPARATOR}"
        types = sorted(
            term.removeprefix(prefix)
            for term in snapshot.terms(PROPERTY, prefix) - {prefix}
            if any(map(shown, snapshot.occurrences(PROPERTY, term)))
        )
        return sorted(types, key=lambda t: SequenceMatcher(None, t, of_type.lower()).ratio() < 0.7)

    def _rank(
        self, query: str, of_type: str | None, complete: bool
    ) -> tuple[Iterator[Ranked], Scorer, Matcher, Mapping[int, int]]:
        index = self.index
        matcher, named = read_query(query, index, of_type, complete)
        same_spelling = index.spelled_as(matcher.text)
        scorer = Scorer(
            matcher.keywords, index.snapshot, same_spelling, is_identifier(matcher.text)
        )
        ranking = rank(index, matcher, scorer, named)
        if self.vectors and matcher.is_loose:
            try:
                likeness = Likeness(matcher.text, scorer, index, self.vectors)
            except VaultError as error:
                self.without_vectors(error)
            else:
                ranking = blend_with_meaning(ranking, matcher, scorer, named, index, likeness)
        return ranking, scorer, matcher, named


def _with_attachments(
    passages: list[Hit], named: int, paths: Iterable[str], matcher: Matcher, limit: int
) -> list[Hit]:
    """Add the attachments whose names match. They are not indexed, so they change no rank.

    `passages` opens with the `named` notes that the query names. Attachments that it names follow
    those, and others that match come last.
    """
    found = _matching_attachments(matcher.query, paths)
    key = name_key(matcher.text)
    exact = {p for p in found if key in map(name_key, (layout.file_name(p), PurePosixPath(p).stem))}
    room = max(limit - len(passages), limit // _ATTACHMENT_SHARE, bool(exact) and not named)
    chosen = sorted(found, key=lambda path: (path not in exact, path))[: min(room, limit)]
    passages = passages[: limit - len(chosen)]
    score = min((hit.score for hit in passages[: named or 1]), default=0)
    first = [_attachment_hit(path, score) for path in chosen if path in exact]
    last = [_attachment_hit(path, 0) for path in chosen if path not in exact]
    return passages[:named] + first + passages[named:] + last


def _attachment_hit(path: str, score: float) -> Hit:
    name = layout.file_name(path)
    return Hit(path, line=1, end_line=1, title=name, heading="", text=name, score=score)


def _matching_attachments(query: Node, paths: Iterable[str]) -> list[str]:
    # Exclusions alone, such as -tag:done, are about notes.
    if not any(wanted for _, wanted in leaves(query)):
        return []
    wanted_words: Memo[str, list[str]] = Memo(lambda text: name_key(text).split())

    def holds(node: Node, path: str) -> bool:
        match node:
            case Group("and", members):
                return all(holds(member, path) for member in members)
            case Group("or", members):
                return any(holds(member, path) for member in members)
            case Group("not", (member,)):
                return not holds(member, path)
            case Filter("file" | "path"):
                return is_in_path(node, path)
            case Text(text, is_phrase):
                return _is_in_name(wanted_words[text], layout.file_name(path), is_phrase)
        return False

    return [path for path in paths if holds(query, path)]


def _is_in_name(wanted: list[str], name: str, in_a_row: bool) -> bool:
    """Whether a file name has all the words. In so short a text, one alone means little."""
    folded = fold(name)
    if not wanted or not all(word in folded for word in wanted):
        return False
    words = folded_words(name)
    if in_a_row:
        return f" {' '.join(wanted)} " in f" {words} "
    own = {*words.split(), *(fold(part) for word in words_in(name) for part in parts_of(word))}
    return all(
        word in own or (len(word) >= _SHORTEST_PREFIX and any(o.startswith(word) for o in own))
        for word in wanted
    )
