"""Turns bytes into text, and gives accents, scripts and names one form in which they compare."""

from __future__ import annotations

import codecs
import hashlib
import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKED = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}

# The scripts that do not put spaces between all words.
_UNSPACED = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1100, 0x11FF),  # Hangul jamo
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x3007),  # 々〆〇
    (0x3040, 0x31FF),  # kana, bopomofo
    (0x3400, 0x9FFF),  # Han
    (0xAC00, 0xD7FF),  # Hangul
    (0xF900, 0xFAFF),  # compatibility Han
    (0xFF66, 0xFFDC),  # half-width kana and Hangul
    (0x20000, 0x3FFFF),  # rare Han
)
_KEY_BYTES = 80
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


class Decoded(NamedTuple):
    text: str  # LF line ends, no byte order mark
    encoding: str  # "utf-8", "utf-16" or "utf-32"
    damaged_line: int = 0  # the first line with bytes that do not fit, if any


def decode(data: bytes) -> Decoded:
    """Read a file as UTF-8, or as its byte order mark says. Bad bytes become U+FFFD."""
    encoding = next((name for name, marks in _MARKED.items() if data.startswith(marks)), "utf-8")
    text = data.decode(encoding, "replace")
    damaged_line = _first_damaged_line(data, encoding) if "\ufffd" in text else 0
    return Decoded(text.lstrip("\ufeff").replace("\r\n", "\n"), encoding, damaged_line)


def _first_damaged_line(data: bytes, encoding: str) -> int:
    """Return the first line with bad bytes, or 0 if every U+FFFD was saved as one."""
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        return data[: error.start].decode(encoding).count("\n") + 1
    return 0


def to_bytes(text: str) -> bytes:
    """Encode as UTF-8, letting through the lone surrogates of file names and JSON escapes."""
    return text.encode("utf-8", "surrogatepass")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def composed(text: str) -> str:
    """Write each accented letter as one character. A name that macOS wrote may have two."""
    return unicodedata.normalize("NFC", text)


@cache
def is_unspaced_character(character: str) -> bool:
    return any(low <= ord(character) <= high for low, high in _UNSPACED)


def unspaced_characters(text: str) -> list[str]:
    """Return the text's characters from scripts that have no spaces, each once."""
    return [] if text.isascii() else list(filter(is_unspaced_character, set(text)))


@lru_cache(maxsize=4096)
def subject_key(name: str) -> str:
    """Return the key under which names match: "Mira Santoso" and "mira_santoso" share one.

    It is a safe file name everywhere, and the key of a key is itself. Only a blank name gives "".
    """
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).strip()
    spelled = re.sub(r"(?<=\w)#(?!\w)", "-sharp", re.sub("['’]", "", folded)).replace("+", "-plus-")
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in spelled)
    key = "-".join(unicodedata.normalize("NFC", "".join(kept)).split())
    if not any(map(str.isalnum, key)):
        return f"subject-{short_digest(folded)}" if folded else ""
    if len(key.encode()) > _KEY_BYTES:
        start = key.encode()[: _KEY_BYTES - 17].decode(errors="ignore").rstrip("-")
        return f"{start}-{short_digest(key)}"
    return key + "_" if _WINDOWS_DEVICE.fullmatch(key) else key


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]
