"""Masks the secrets in quoted text. Versions, hashes and names stay readable."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from vaultd.text.languages import joined_any_way, words

MASK = "[masked]"
Span = tuple[int, int]

# Every run loads this module and few need its patterns, so `re` compiles each on first use.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:\s|\\n|[\w+/=:,>-])*?"
    r"(?:-----END [A-Z ]{1,60}-----|(?=[^\w\s\\+/=:,>-])|\Z)"
)
_MAY_BE_TOKEN = re.compile(r"[\w+-]{16}|hooks|Bearer|Basic|Authorization")
_KNOWN_TOKEN = r"""(?ax)(?<![A-Za-z0-9])(?:
        (?:sk|rk|pk)[-_](?=[\w-]{0,200}\d)[\w-]{20,}
      | (?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_|npm_|pypi-|whsec_|AIza|ya29\.)
        (?=[\w-]{0,200}\d)[\w-]{16,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}
      | eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*
      | \d{8,10}:AA[\w-]{30,}
      | (?<=hooks\.slack\.com/services/)[\w/]+
      | (?<=/api/webhooks/)[\w/-]{30,}
    )"""
_IN_ADDRESS = r"://[^\s:/@]{0,100}:([^\s/]{1,200})@"
_IN_HEADER = (
    r"\b(?:Bearer|Basic|Authorization: [A-Za-z]{1,20}) +(?=[\w.~+/-]{0,200}[\d=])([\w.~+/=-]{12,})"
)
_IN_COMMAND = r"""(?x)(?: --password\ (?!-)
          | \bcurl\ .{0,200}?(?:-u|--user)\ ["']?[^\s:]{1,100}:
          | \bmysql(?:dump|admin)?\ .{0,200}?(?<=\ )-p)
        ("[^"]{1,200}"|'[^']{1,200}'|[^\s"'`]+)"""
_LONG_RUN = r"([A-Za-z0-9+]{32,})[A-Za-z0-9+/]*=*"
_CELL = r"(?:^|(?<!\\)\|)\s*((?:\\.|[^|\\])*)"
_BULLET = r"[\s>]*(?:[-*+]\s+)?"
_IN_QUOTES = r""" "[^"]{1,200}"|'[^']{1,200}'|`[^`]{1,200}` """
# The name of a variable or a template's slot, written where a secret would be.
_STAND_IN = r"\$[A-Z_][A-Z0-9_]*|\$?\{.*\}|\$\(.*\)|<.*>|%\w+%|\[\[.*\]\]|\[masked\]|[*•.…]*"
# A quantity, a setting's name or a path. These stay readable, so that a judge can compare them.
_HARMLESS = (
    r"\d{1,5}(?:[.,]\d+)*(?:[a-z]{1,3}|[KMG]i?B?|[%+-]|-[a-z]+)?"
    r"|[A-Z]+(?:_[A-Z0-9]+)+|~?/.*|\$?[{(].*"
)
_WORD = r"[^\W\d]+(?:[-./][^\W\d]+)*"
_VALUE_FIELD = r"""["']?(?:value|default)["']? ?(?=[:=])"""
_VARIABLE = r"[A-Z]+(?:_[A-Z0-9]+)+|.*\$?\{.*\}.*"


def mask(line: str, lead: str = "") -> str:
    """Return a line with its secrets masked.

    `lead` is the text above it that may label them: a table's header, or a line like "Password:".
    """
    for start, end in reversed(_secret_spans(line, lead)) if line else ():
        line = line[:start] + MASK + line[end:]
    return line


def mask_code(row: str, above: str = "") -> str:
    """Return a row of source with its secrets masked. `above` is the row before it.

    Code gives a secret as a string near its label, as in `getenv("DB_PASSWORD", "hunter")`.
    """
    before, start = "", 0
    if field := re.match(_VALUE_FIELD, row):  # its label is the name above it
        before, start = above.rstrip(",:{ "), field.end()
    elif above.endswith(("=", "(", ",", "||", "??")):
        before = above
    shift = start - len(before)
    for found in reversed(list(_secret_in_code().finditer(before + row[start:]))):
        first, end = found.span(found.lastindex or 0)
        value = found[found.lastindex or 0]
        if first >= len(before) and not (_is_stand_in(value) or re.fullmatch(_VARIABLE, value)):
            row = row[: first + shift] + MASK + row[end + shift :]
    return mask(row)


def secrets_in(line: str, lead: str = "") -> list[str]:
    """Return each piece of a line that `mask` would hide, less any quotation marks."""
    return [line[start:end].strip("\"'`") for start, end in _secret_spans(line, lead)]


def mask_known(text: str, secrets: Iterable[str]) -> str:
    """Mask a text's secrets, and also the given `secrets` wherever they appear without a label."""
    if not (whole := set(filter(None, secrets))):
        return mask(text)
    parts = {part for secret in whole for part in re.findall(r"\w\S{2,}\w", secret)}
    for secret in sorted(whole | parts - {"masked"}, key=lambda secret: (-len(secret), secret)):
        alone = rf"(?<![\w/]){re.escape(secret)}(?![\w/]|\.\w)"
        text = re.sub(alone, MASK, text, flags=re.IGNORECASE)
    return mask(text)


def mask_private_keys(text: str) -> str:
    """Return a whole note without its private keys, and with its lines where they were."""
    return re.sub(_PRIVATE_KEY, lambda key: MASK + "\n" * key[0].count("\n"), text)


def has_label(text: str) -> bool:
    """Whether a text has a word such as "password". It is a quick test before the slow patterns."""
    lowered = text.lower()
    return any(word in lowered for word in _label_words()) or "PIN" in text


@lru_cache(maxsize=16)  # a finding's texts are masked in turn, and templates repeat them
def _secret_spans(line: str, lead: str) -> list[Span]:
    """Return where the secrets of a line stand, in order and without overlaps."""
    spans = list(_by_shape(line))
    if has_label(line):
        spans += _by_label(line)
    if lead and has_label(lead):
        spans += _by_lead(line, lead)
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _by_shape(line: str) -> Iterator[Span]:
    # Few lines pass these tests, which are many times quicker than the patterns.
    if "@" in line:
        yield from (found.span(1) for found in re.finditer(_IN_ADDRESS, line))
    if "-p" in line or "-u" in line:
        yield from (f.span(1) for f in re.finditer(_IN_COMMAND, line) if not _is_stand_in(f[1]))
    if "PRIVATE KEY" in line:
        yield from (found.span() for found in re.finditer(_PRIVATE_KEY, line))
    if _MAY_BE_TOKEN.search(line):
        yield from (found.span() for found in re.finditer(_KNOWN_TOKEN, line))
        yield from (found.span(1) for found in re.finditer(_IN_HEADER, line))
        yield from (found.span() for found in re.finditer(_LONG_RUN, line) if _is_random(found[1]))


def _by_label(line: str) -> Iterator[Span]:
    for found in _after_password().finditer(line):
        if not _is_stand_in(found[found.lastindex or 0]):
            yield found.span(found.lastindex or 0)
    yield from (f.span("value") for f in _near_label().finditer(line) if _looks_secret(f))


def _by_lead(line: str, lead: str) -> Iterator[Span]:
    """Find the values whose label stands above them, by reading each as `label: value`."""
    if "|" in lead:
        pairs = zip(re.finditer(_CELL, lead), re.finditer(_CELL, line), strict=False)
        values = [(label[1], *cell.span(1)) for label, cell in pairs]
    elif (label := lead.rstrip("*_ ")).endswith((":", "：")):
        bullet = re.match(_BULLET, line)
        values = [(label[:-1], bullet.end() if bullet else 0, len(line))]
    else:
        return
    for label, start, end in values:
        opening = f"{label.strip()}: "
        shift = start - len(opening)
        spans = _by_label(opening + line[start:end].rstrip())
        yield from ((a + shift, b + shift) for a, b in spans if a >= len(opening))


def _is_stand_in(value: str) -> bool:
    return bool(re.fullmatch(_STAND_IN, value.strip("\"'`,;")))


def _is_random(text: str) -> bool:
    return sum(map(str.isdigit, text)) >= 3 and text not in (text.lower(), text.upper())


def _looks_secret(found: re.Match[str]) -> bool:
    """Whether a value near a label is a secret, and not a quantity, code or ordinary prose."""
    value, is_password = found["value"].strip("\"'`").rstrip(".,;*)"), bool(found["password"])
    if is_password and value.isdigit() and len(value) >= 4:
        return True
    if len(value) < 4 or _is_stand_in(value) or re.fullmatch(_HARMLESS, value):
        return False
    if not is_password and ("(" in value or not value.isascii()):
        return False
    if not re.fullmatch(_WORD, value.partition(" ")[0]) or len(value) >= 20:
        return True
    # A plain word is taken for prose, unless it is quoted or ends the line.
    is_whole = found["value"][0] in "\"'`" or not found.string[found.end() :].strip(" .|”")
    return is_password and is_whole


@cache
def _label_words() -> tuple[str, ...]:
    labels = words("secrets", "password") | words("secrets", "secret") | {"pass", "pw"}
    last_words = {label.split()[-1] for label in labels}
    return tuple(w for w in last_words if not any(o in w for o in last_words - {w}))


def _any(section: str) -> str:
    return joined_any_way(words("secrets", section))


@cache
def _secret_in_code() -> re.Pattern[str]:
    """Match a string that is given to, compared with or the default of a name such as `apiKey`."""
    return re.compile(
        rf"""(?: {_any("password")} | (?-i:(?<![a-z])|(?=[A-Z])) (?:{_any("secret")})
               | _(?:key|pass|pw|salt) | (?-i:[a-z]Key) )
             (?: (?: ["'\])]{{0,3}} (?:\ ?:?\ ?&?(?:str|string))? \ ?
                     (?:[=:!]={{0,2}}|=>|\|\||\?\?|or\b|\()
                   | (?-i:(?<=[A-Z]))["']?,?)
                 \ ? (?:[\w.]{{0,40}}\( (?:(?-i:["'][A-Z_]+["']),\ ?)?)? (?:default=)? [fbr]?
                 (?: "([^"\s]{{4,}})" | '([^'\s]{{4,}})' | `([^`\s]{{4,}})` )
               | :-([^{{}}]{{4,}})\}} | >([^<>\s]{{4,}})</
               | (?-i:(?<=[A-Z])) (?:=|:?\ ) ([^\s"'`$=(),;.]{{4,}})$ )""",
        re.VERBOSE | re.IGNORECASE,
    )


@cache
def _after_password() -> re.Pattern[str]:
    """Return the pattern of a password's label and its value, which may contain spaces."""
    markup = r"""[*_`"']{0,3}"""
    return re.compile(
        rf"""(?<!\d) (?:{_any("password")}|(?<=\w)[_.-](?:pass|pw)) (?:s|\ ?\d\d?)? {markup}
             (?: \ ?\([^()]{{0,40}}\) | \ ?\[[^\[\]]{{0,40}}\]
               | \ (?:{_any("for")})(?:\ [^\s:=|]{{1,40}}){{1,4}}? )? {markup}
             (?: =(?![\s=>]) ({_IN_QUOTES}|[^\s`”]+)
               | \s* (?::[:=]?|=>?|：|->|→) (?![:=>]) (?:[*_]{{1,3}}(?=\s|$))? \s*
                 (?![*_]{{1,3}}(?:\s|$)) ({_IN_QUOTES}|[^\s”](?:(?!\s\|)[^”])*(?<!\s)) )""",
        re.VERBOSE | re.IGNORECASE,
    )


@cache
def _near_label() -> re.Pattern[str]:
    """Return the pattern of a value near a label. `_looks_secret` decides if it is a secret."""
    return re.compile(
        rf"""(?:(?P<password>{_any("password")}|(?-i:\bPIN))
                | {_any("secret")} | \b(?:pass|pw) | (?-i:_KEY))
             [*_`"']{{0,3}} (?:\ [^\W\d]{{1,20}}){{0,2}}? (?:\ ?\([^()]{{0,40}}\))? [*_`"']{{0,3}}
             (?:\ ?(?P<sign>::?|[=：|])|\ (?:{_any("is")}|[-–—])(?=\ )) [*\ ]{{0,4}}
             (?P<value>{_IN_QUOTES}|<[^<>]{{1,60}}>|[^\s"'`|”]+)""",
        re.VERBOSE | re.IGNORECASE,
    )
