"""Works out what a broken link meant."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache, lru_cache, partial
from typing import NamedTuple

from vaultd import layout
from vaultd.links import causes, targets
from vaultd.links.anchors import Anchors
from vaultd.links.opening import Opened, Resolver
from vaultd.links.resolve import (
    fold,
    folders_named,
    is_address,
    joined,
    lookup_name,
    shared_folders,
)
from vaultd.links.rewrite import rewrite
from vaultd.links.spelling import differs_in_punctuation, is_a_typo, is_one_word
from vaultd.links.targets import README, Match
from vaultd.notes.model import ATTACHMENT_EXTENSION, PICTURE, Link
from vaultd.store import privacy, repository
from vaultd.store.catalog import Catalog
from vaultd.text.dates import is_period

_MOST_SEGMENTS = 8
_ACRONYM = re.compile(r"\b[A-Z]{2,5}\b")  # in which one letter makes another name, not a typo


class Correction(NamedTuple):
    """Says what a broken link probably meant. It depends on the files alone, never on history."""

    target: str
    link: str  # the corrected link, whole
    sure: bool  # no other reading is as good, so it may be applied unseen
    cause: causes.Cause
    shown: str | None = None  # the text that the link is given, so that its line reads the same


class Corrector:
    """Suggests corrections for broken links.

    It remembers what it looks up, so it must not outlive a change to the catalog.
    """

    def __init__(self, catalog: Catalog, resolver: Resolver) -> None:
        self._resolver = resolver
        self._config = catalog.config
        self._may_name = partial(privacy.may_name, catalog)
        self._by_ending = cache(partial(_by_ending, catalog))
        self._near = cache(partial(targets.spelled_like, catalog))
        self._plausible = lru_cache(maxsize=1)(self._find_plausible)

    def for_file(self, source: str, link: Link, opened: Opened) -> Correction | None:
        """Suggest a file for a link that opens none."""
        sought = opened.sought
        if sought is not None and (namesakes := self._namesakes(sought, opened.meant)):
            return self._for_namesake(source, link, opened, namesakes)
        matches = self._plausible(source, link)
        if not (best := self._likeliest(matches, source, link)):
            return None
        if best.spelling != lookup_name(link.path) or best.via != "name":
            return self._for_other_name(source, link, best, matches)
        if (corrected := self.retarget(source, link, best.path)) in ("", link.raw):
            return None
        sure = sought is None and self._has_the_rest(link, best.path)
        sure = sure and self._is_the_only(link, best.path, matches)
        looked_at = joined(layout.folder_of(source), link.path).removeprefix("/")
        return Correction(
            best.path, corrected, sure, causes.of_wrong_folder(looked_at, best.path, sure=sure)
        )

    def _for_other_name(
        self, source: str, link: Link, best: Match, matches: list[Match]
    ) -> Correction | None:
        """Suggest a file by its alias or title, or by a name that is spelled like the link's."""
        name, folders = lookup_name(link.path), folders_named(link.path)
        is_in_place = shared_folders(link, best.path) == len(folders)
        is_by_alias = best[:2] == (0, "alias") and (is_in_place or link.style == "wiki")
        is_restyled = is_in_place and differs_in_punctuation(name, lookup_name(best.path))
        # The line should go on reading as it did.
        is_read = link.style == "wiki" and not link.raw.startswith("!")
        text = link.path if "/" in best.spelling else layout.file_name(link.path)
        shown = text if is_by_alias or (is_restyled and is_read) else None
        if (corrected := self.retarget(source, link, best.path, shown)) in ("", link.raw):
            return None
        has_no_rival = all(match.path == best.path or match.distance for match in matches)
        if has_no_rival and (is_by_alias or is_restyled):
            cause = causes.ALIASES if is_by_alias else causes.PUNCTUATION
            return Correction(best.path, corrected, True, cause, shown)
        return Correction(best.path, corrected, False, causes.NEARLY, shown)

    def _for_namesake(
        self, source: str, link: Link, opened: Opened, namesakes: list[str]
    ) -> Correction | None:
        """Suggest the repository's one file whose path ends as the link's does."""
        sought, path = opened.sought or "", namesakes[0]
        target = self._resolver.coverage.from_vault(path)
        if len(namesakes) > 1 or target == source or not self._may_name(source, target):
            return None
        if not (corrected := self.retarget(source, link, target)):
            return None
        if fold(path) in (fold(sought), fold(f"{sought}.md")):
            return Correction(target, corrected, True, causes.MISSPELLED)
        is_meant = target == opened.meant and _is_telling(path)
        # On an unknown site, a path from the root starts at a folder that only its generator knows.
        sure = not link.path.startswith("/") and (is_meant or self._has_the_rest(link, path))
        return Correction(target, corrected, sure, causes.of_wrong_folder(sought, path, sure=sure))

    def for_fragment(self, link: Link, target: str, anchors: Anchors) -> Correction | None:
        suggestion = anchors.suggest(link.fragment, link.style)
        if suggestion is None:
            return None
        # A card keeps its fragment in a field of its own, which `rewrite` does not reach.
        sure = suggestion.sure and link.style != "card"
        corrected = rewrite(link, fragment=suggestion.text)
        cause = causes.HEADINGS if sure else causes.of_missing_part(link, target)
        return Correction(target, corrected, sure, cause)

    def could_mean(self, source: str, link: Link) -> set[str]:
        """Return the files that have the name which a broken link gives, in any folder."""
        if not _is_telling(link.path):
            return set()
        return {match.path for match in self._plausible(source, link) if not match.distance}

    def retarget(self, source: str, link: Link, target: str, display: str | None = None) -> str:
        """Return `link` as it has to be written in `source` to open `target`, if it can be."""
        path = self._resolver.path_to(target, source, link)
        return "" if path is None else rewrite(link, path=path, display=display)

    def _find_plausible(self, source: str, link: Link) -> list[Match]:
        """Return the files whose names are like a link's, and that could be what it asks for."""

        def like(name: str) -> list[Match]:
            found = (m for m in self._near(name) if not layout.is_in_a_dependency(m.path))
            return [match for match in found if self._may_name(source, match.path)]

        titled = like(fold(link.path)) if may_be_a_title(link) else []
        if titled := [match for match in titled if not match.distance and match.path != source]:
            return titled
        matches = like(lookup_name(link.path))
        sources = [match for match in matches if self._config.is_source(match.path)]
        # A citation may name a page, but only if no source is like it.
        if self._config.cites_source(link.path) or (link.style == "source" and sources):
            matches = sources
        is_pointless = not link.fragment  # if it would lead to its own note
        matches = [match for match in matches if match.path != source or not is_pointless]
        return [match for match in matches if _could_be(link, match)]

    def _likeliest(self, matches: list[Match], source: str, link: Link) -> Match | None:
        """Return the best match: in the folder that the link names, then in the note's own.

        A tie gives no match.
        """
        own = f"{layout.folder_of(source)}/"

        def unlikeness(match: Match) -> tuple[int, ...]:
            return (
                -shared_folders(link, match.path),
                match.distance,
                f"{layout.folder_of(match.path)}/" != own,
                not match.path.startswith(own),
                self._config.is_source(match.path),
                targets.PREFERENCE.index(match.via),
            )

        ranked = sorted((unlikeness(match), match) for match in matches)
        best = {match.path for rank, match in ranked if rank == ranked[0][0]}
        return ranked[0][1] if len(best) == 1 else None

    def _is_the_only(self, link: Link, path: str, matches: list[Match]) -> bool:
        """Whether no other plausible namesake has as much of a link's path, and none has more."""
        name, own = lookup_name(path), shared_folders(link, path)
        others = {m.path for m in self._near(name) if lookup_name(m.path) == name} - {path}
        plausible = {match.path for match in matches}
        return all(shared_folders(link, p) + (p in plausible) <= own for p in others)

    def _has_the_rest(self, link: Link, path: str) -> bool:
        """Whether a file's path ends like a link's, so that only the link's start is stale.

        The name alone is enough only if the folder is gone. Else the file may be yet to come.
        """
        is_a_web_address = link.style == "markdown" and is_address(link.path)
        is_by_name = _is_telling(path) and not is_a_web_address and self.missing_folder(link)
        return bool(shared_folders(link, path) or is_by_name)

    def missing_folder(self, link: Link) -> str:
        """Return the start of a link's path, up to the first folder that is nowhere."""
        names = folders_named(link.path)
        starts = ("/".join(names[:end]) for end in range(1, len(names) + 1))
        return next((start for start in starts if not self._resolver.has_folder(start)), "")

    def _namesakes(self, sought: str, meant: str | None) -> list[str]:
        """Return the repository's paths that share the longest ending with this one."""
        if meant and meant.endswith(".md") and not sought.lower().endswith(".md"):
            sought += ".md"
        index = self._by_ending(repository.key_of(layout.file_name(sought)))
        return next((index[ending] for ending in _endings(sought) if ending in index), [])


def may_be_a_title(link: Link) -> bool:
    """Whether the slash in a link may be that of a title, such as "owner/project"."""
    return link.style == "wiki" and bool(folders_named(link.path))


def _could_be(link: Link, match: Match) -> bool:
    """Whether a file with a like name, alias or title could be what a link asks for."""
    name, path = lookup_name(link.path), match.path
    is_elsewhere = folders_named(link.path) and not shared_folders(link, path)
    if not layout.is_note(path) and (layout.is_note(link.path) or "." not in lookup_name(path)):
        return False  # it asks for a note, or Obsidian would not open the file
    if lookup_name(path) == name:
        # Any folder may have an index, or a note for that day.
        return not is_elsewhere or (_is_telling(path) and not is_period(name))
    if match[:2] == (0, "alias"):
        return True
    if ATTACHMENT_EXTENSION.search(name):
        is_other_kind = not ATTACHMENT_EXTENSION.search(path)
    elif match.distance:
        is_other_kind = "." not in name and not layout.is_note(path)
    else:
        is_other_kind = bool(PICTURE.search(path)) and not link.raw.startswith("!")
    # A link of one word names a topic, and not a note with that title or citation key.
    if is_other_kind or (is_one_word(name) and (match.via == "title" or "@" in match.spelling)):
        return False
    # A typo is one mistake, so the folder has to be right.
    acronyms = _ACRONYM.findall(layout.file_name(link.path))
    is_other_word = any(acronym.lower() not in match.spelling for acronym in acronyms)
    # Any other kind of link was made to a file that existed, so a looser guess will do.
    is_a_slip = link.style != "wiki" or is_a_typo(name, match.spelling)
    return not match.distance or (is_a_slip and not (is_elsewhere or is_other_word))


def _is_telling(path: str) -> bool:
    """Whether a file's name says which file it is, even without its folder."""
    return lookup_name(path) not in (README, "index")


def _by_ending(catalog: Catalog, name: str) -> dict[str, list[str]]:
    index = defaultdict(list)
    for path in repository.named(catalog, name):
        for ending in _endings(path):
            index[ending].append(path)
    return index


def _endings(path: str) -> list[str]:
    """Return a path's endings in whole segments, the longest first."""
    names = repository.key_of(path).split("/")[-_MOST_SEGMENTS:]
    return ["/".join(names[start:]) for start in range(len(names))]
