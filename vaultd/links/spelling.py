"""Measures how alike two names are spelled, for "did you mean".

The result depends on the two names alone, so names can be indexed by keys. One typo leaves the
first or the last half of a name whole, so the halves are the keys. Each half comes in two lengths,
because a typo can change the length of the name.
"""

from __future__ import annotations

import re
import unicodedata
import zlib
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from vaultd.notes.inline import decode_uri
from vaultd.notes.model import ATTACHMENT_EXTENSION
from vaultd.text.unicode import unspaced_characters

_MIN_LETTERS = 4  # in shorter names, one letter makes another word
_LETTERS_FOR_ONE_WORD = 6
_LETTERS_FOR_TWO_SLIPS = 9
_MAX_CHARS = 300  # longer than any file name
_ACCENT = re.compile(r"[\u0300-\u036f\ufe00-\ufe0f]")
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[^\W_]+")
# A hyphen or an apostrophe at the edge of a word may be part of it, as in "A-" and "-5".
_BETWEEN_WORDS = re.compile(r"""(?<=\S)-+(?=\S)|\s-+\s|[!"(),./:;?\[\]_|–—“”…]""")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")
_NOT_PLAIN = re.compile(r"[^a-z0-9+#]")


class _Spelling(NamedTuple):
    squashed: str  # no accents, separators, punctuation or extension
    extension: str
    letter_count: int
    keys: tuple[str, ...]


def spelling_keys(name: str) -> tuple[str, ...]:
    """Return two or four short keys. Names that are spelled alike share at least one."""
    return _spell(name).keys


def spelling_distance(missing: str, name: str) -> int | None:
    """Return 0 for the same words in another style, 1 or 2 for typos, else None."""
    a, b = _spell(missing), _spell(name)
    if set(a.keys).isdisjoint(b.keys):
        return None
    other_format = bool(a.extension and b.extension and a.extension != b.extension)
    if a.squashed == b.squashed:
        return int(other_format) if _same_numbers(missing, name) else None
    letters = min(a.letter_count, b.letter_count)
    if other_format or letters < _MIN_LETTERS or not _same_numbers(missing, name):
        return None
    # Two changes at the start are a prefix, as in "unsupervised" or "decryption".
    starts_alike = a.squashed[0] == b.squashed[0]
    allowed = 2 if letters >= _LETTERS_FOR_TWO_SLIPS and starts_alike else 1
    if letters == _MIN_LETTERS and len(a.squashed) == len(b.squashed) and not starts_alike:
        return None  # "hash" and "bash" only rhyme
    return _slips(a.squashed, b.squashed, allowed)


def is_a_typo(missing: str, name: str) -> bool:
    """Whether two names differ by one slip, of a kind that seldom makes another word.

    A link may be to a note that is yet to be written, so "medication" is no typo for "meditation".
    """
    ours, theirs = (_WORD.findall(_words(each)[0]) for each in (missing, name))
    differing = [(a, b) for a, b in zip(ours, theirs, strict=False) if a != b]
    if len(ours) != len(theirs) or len(differing) != 1:
        return ours == theirs  # with the same words, only the extension can be mistyped
    short, long = sorted(differing[0], key=len)
    if long == f"{short}s":
        return len(short) >= _MIN_LETTERS - 1
    if len(short) < _MIN_LETTERS or unspaced_characters(long) or _slips(short, long, 1) is None:
        return False
    is_swapped, is_doubled = sorted(short) == sorted(long), _undoubled(short) == _undoubled(long)
    if is_swapped or is_doubled:
        return True
    # The other words of a name bear out a guess. A single word has to be too long to have a twin.
    is_borne_out = len(ours) > 1 or _LETTERS_FOR_ONE_WORD <= len(short) < len(long)
    return short[0] == long[0] and is_borne_out


def differs_in_punctuation(missing: str, name: str) -> bool:
    """Whether two lookup names have the same words, and differ only in what is between them."""
    ours, theirs = (
        _BETWEEN_WORDS.sub(" ", _APOSTROPHE.sub("", each)).split() for each in (missing, name)
    )
    # Around a single word, punctuation may be part of the name, as in ".NET".
    return len(ours) > 1 and ours == theirs


def is_one_word(name: str) -> bool:
    return len(_WORD.findall(name)) == 1 and not unspaced_characters(name)


def _undoubled(word: str) -> list[str]:
    return [letter for letter, _ in groupby(word)]


def _slips(one: str, other: str, allowed: int) -> int | None:
    from rapidfuzz.distance import OSA  # slow to load, and needed only for a missing name

    distance = OSA.distance(one, other, score_cutoff=allowed)
    return distance if distance <= allowed else None


def _same_numbers(missing: str, name: str) -> bool:
    return _NUMBER.findall(_words(missing)[0]) == _NUMBER.findall(_words(name)[0])


def _words(name: str) -> tuple[str, str]:
    """Return the name without accents or percent-encoding, and its attachment extension."""
    if "%" in name:
        name = decode_uri(name) or name
    if not name.isascii():
        name = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", name)))
    name = name.casefold()
    match = ATTACHMENT_EXTENSION.search(name)
    return (name[: match.start()], match[0]) if match else (name, "")


@lru_cache(maxsize=4096)
def _spell(name: str) -> _Spelling:
    words, extension = _words(name[:_MAX_CHARS])
    squashed = _NOT_PLAIN.sub(_keep_letter, words) or words
    letters = _NUMBER.sub("", squashed)
    if len(letters) < _MIN_LETTERS:
        halves = [f"<{letters}=", f">{letters}="]
    else:
        half = (len(letters) - 1) // 2
        sizes = [size for size in (half, half - 1) if size]
        halves = [part for n in sizes for part in (f"<{letters[:n]}", f">{letters[-n:]}")]
    # Numbers must match exactly, which also keeps daily notes from sharing keys.
    numbers = " ".join(_NUMBER.findall(words))
    digests = (zlib.crc32(f"{numbers}{part}".encode(errors="replace")) for part in halves)
    return _Spelling(squashed, extension, len(letters), tuple(f"{d:08x}" for d in digests))


def _keep_letter(match: re.Match[str]) -> str:
    return match[0] if unicodedata.category(match[0])[0] in "LMN" else ""
