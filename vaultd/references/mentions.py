"""Finds the paths, imports and commands that a note gives, and whether it says that they exist.

The words that it goes by are in text/data: cues in `LANGUAGE.references.txt`, and names in
`repositories.txt`.
"""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cache, cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from vaultd.notes.inline import link_context
from vaultd.notes.model import Note, Passage
from vaultd.references.trees import entries_in
from vaultd.text.dates import date_pattern
from vaultd.text.languages import (
    any_of,
    meanings,
    repository_lists,
    split_sentences,
    word_list,
    words,
)
from vaultd.text.unicode import unspaced_characters

# A "plain" path has no backticks, and is read only in instructions. A file is "run" by a command,
# or is any other "argument". An "entry" is of a drawn tree. A "script" is run by a program that
# runs nothing else, and a "command" by one that has commands of its own too.
Form = Literal["path", "plain", "import", "run", "argument", "entry", "script", "command"]

_CODE_SPAN = re.compile(r"(?<![`\\])(`{1,2})([^`]{1,300})\1(?!`)")
_AT_PATH = re.compile(r"(?<!\S)@([\w./-]{1,300}\.\w+)(?![\w/@-])")
_PLAIN_PATH = re.compile(r"(?<![^\s(*])(?:[\w.-]{1,80}/){0,20}[\w.-]{1,80}\.\w{1,7}(?![\w/-]|\.\w)")
_CURSOR_LINK = re.compile(r"\]\(mdc:([^()\s]{1,300})\)")  # [text](mdc:path), in Cursor's rules
# The link check answers for a link, and struck-out text is withdrawn.
_SKIPPED = re.compile(r"\[[^\[\]\n]{1,300}\](?:\([^()\s]*\)|\[[^\[\]\n]*\])|~~[^~]{1,1000}~~")
_PLACE = re.compile(r"[:#][\w:.,#()-]*\Z")  # a line, symbol or heading, after the file
_PATH = re.compile(r"(?:\.\.?/)*(?:\.?\w[\w.+-]*/)*\.?\w[\w.+-]*(?<!\.)/?")
# A comment at the top of a code block that names the file whose text it gives.
_CAPTION = re.compile(r"^(?:#|//) *(?:\w+: *)?(?:\./)?([\w./-]+) *$", re.MULTILINE)
_URL = re.compile(r"https?://\S+")
_REACH = 300  # characters either side of a name in which a cue counts
_LONGEST_COMMAND = 1000

_COMMENT = re.compile(r"(?:^|\s)#.*")
_REMARK = re.compile(r".*?(?: #| //|$)")  # all that comes before one
_SEPARATOR = re.compile(r"&&|\|\||[;|]")
_PREAMBLE = re.compile(r"[$%]|\w+=\S*")  # a prompt, or a variable for the command
_SCRIPT = re.compile(r"\w[\w:.-]*(?<![:.-])")
# They pick another package or makefile, or allow the script to be missing.
_ELSEWHERE = re.compile(r"--if-present|--prefix|--file|--directory|-[Cf]")
_PROGRAM = re.compile(r"[a-z][\w.-]*|\./\S+")
_BEFORE_OUTPUT = re.compile(r"\d?>>?|-[oO]|--out\S*|--dest\S*")
_SCRIPT_GIVEN = re.compile(r'^(?:([\w-]+):(?: |$))|"([\w:-]+)": ?"', re.MULTILINE)

# "absent": the note says that it is gone, or that something makes it.
# "shipped": a skill names it, which counts if it belongs in the skill's own folder.
Certainty = Literal["sure", "shipped", "none", "absent"]

_WORD_IN_NAME = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
# A comma in a list of names ends no clause.
_CLAUSE_END = re.compile(r"[;|—]|(?<!·)[,，]|[,，](?! ?(?:·|\Z|and\Z|or\Z))")
_NUMBER = re.compile(r"\d+")
_manifest_by_runner = cache(lambda section: repository_lists().keys_by_item(section))
# A folder that holds the docs of one version, and the heading of one release's notes.
_VERSION_FOLDER = re.compile(r"(?:^|[/_-])v?\d+\.[\dx][\d.x]*/")
_RELEASE = re.compile(r"(?:\w+ )?\[?v?\d+\.\d+\.\d+\S*(?: \(.*)?")


class Reference(NamedTuple):
    form: Form
    target: str  # a path as written, less any line or symbol; or a script's name
    shown: str
    manifest: str = ""  # the kind of file that would define a script
    folder: str = ""  # where an earlier `cd` went, or the root that a tree names
    block: int = 0  # the first line of its code block or tree
    line: int = 0
    context: str = ""
    claim: Certainty = "none"


def references_of(note: Note) -> list[Reference]:
    """Return every path, import and command in a note, each with what is claimed for it."""
    cues = Cues(note)
    imports, instructs = (is_listed(f"{k} notes", note.path) for k in ("importing", "instruction"))
    found: list[Reference] = []
    left_under = None
    for before, passage in zip((None, *note.passages), note.passages, strict=False):
        if passage.kind == "code":
            # A block that leaves the repository takes the rest of its section with it.
            shell = _Shell(has_left=left_under == passage.headings)
            found += _in_code(CodeBlock(passage, before, cues), shell)
            left_under = passage.headings if shell.has_left else None
        elif instructs or any(sign in passage.text for sign in ("`", "@", "](mdc:")):
            found += _in_prose(Prose(passage, cues), imports, instructs)
    # What a note once says is made or gone, it does not claim anywhere.
    excused = {_plain(r.target) for r in found if r.claim == "absent" and r.target}
    code = [passage for passage in note.passages if passage.kind == "code"] if found else []
    tops = ("\n".join(passage.text.split("\n", 2)[:2]) for passage in code)
    listings = {_plain(path) for top in tops for path in _CAPTION.findall(top)}
    scripts = {"".join(name) for passage in code for name in _SCRIPT_GIVEN.findall(passage.text)}

    def is_excused(reference: Reference) -> bool:
        path = _plain(reference.target)
        return (
            (path in excused and reference.form != "import")
            or (path in listings and reference.form in ("run", "argument"))
            or (path in scripts and bool(reference.manifest))
            or reference.line in note.muted_lines
            or is_placeholder(path)
            or ".local." in path  # by custom, each user makes their own
        )

    return [r._replace(claim="none") if is_excused(r) else r for r in found]


def extension(path: str) -> str:
    return posixpath.splitext(path)[1][1:].lower()


def is_file_name(path: str) -> bool:
    return any(extension(path) in word_list(f"{kind} extensions") for kind in ("source", "other"))


def is_listed(section: str, path: str) -> bool:
    """Whether the file's name, or a folder's above it, is in that section of repositories.txt."""
    return not word_list(section).isdisjoint(path.lower().split("/"))


def describes_project(path: str) -> bool:
    """Whether a note is there to say how the project stands: a README, or an agent's briefing."""
    return is_listed("instruction notes", path) or is_listed("overview notes", path)


def file_run_by(command: str) -> str:
    return next((each.target for each in _Shell().references(command) if each.form == "run"), "")


class Prose:
    """Holds a passage that is not code, and tells what is claimed at each place in it."""

    def __init__(self, passage: Passage, cues: Cues) -> None:
        self.passage, self._cues = passage, cues
        self.text = _SKIPPED.sub(_blank, passage.text)
        self.spans = [(found.start(), found[2].strip()) for found in _CODE_SPAN.finditer(self.text)]

    @cached_property
    def without_code(self) -> str:
        return _CODE_SPAN.sub(_blank, self.text)

    def place(self, at: int, length: int) -> tuple[int, str]:
        """Return the line number of an offset, and that line's text, clipped for quoting."""
        row = bisect_right(self._starts, at) - 1
        line = self.passage.text[self._starts[row] : self._starts[row + 1] - 1]
        return self.passage.line + row, link_context(line, at - self._starts[row], length)

    def claim(self, at: int) -> Certainty:
        following = bisect_right(self._sentences, at)
        start = max(self._sentences[following - 1], at - _REACH)
        end = min(self._sentences[following], at + _REACH)
        before, after = _words(self.without_code[start:at]), _words(self.without_code[at:end])
        return self._cues.claim(self.passage, f"{self._lead} | {before}", after)

    @cached_property
    def _lead(self) -> str:
        return _words(self.passage.lead)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.passage.text.split("\n"))]

    @cached_property
    def _sentences(self) -> list[int]:
        return [*(start for start, _ in split_sentences(self.without_code)), len(self.text)]


class CodeBlock:
    """Holds a code block, and tells what is claimed in each of its rows."""

    def __init__(self, passage: Passage, before: Passage | None, cues: Cues) -> None:
        self._passage, self._cues = passage, cues
        self.rows = passage.text.split("\n")
        is_fenced = len(self.rows) <= passage.end_line - passage.line
        self.first_line = passage.line + is_fenced
        is_intro = before and before.kind in ("paragraph", "item")
        self._intro = before.text[-_REACH:] if before and is_intro else ""

    def claim(self, row: int) -> Certainty:
        """Return what is claimed for a row. Comments say what it does, so "remove" is no cue."""
        remarks = f"{self._comments[row]} | {_REMARK.sub('', self.rows[row], 1)}"
        sections = "doubt before", "doubt clause", "doubt around", "plan around"
        return "none" if any(_has_cue(each, remarks) for each in sections) else self._claim

    def claim_of_entry(self, remarks: str) -> Certainty:
        """Return what is claimed for an entry of a tree, given the remarks beside it."""
        sections = "made around", "gone around", "plan around", "doubt around"
        return "none" if any(_has_cue(each, remarks) for each in sections) else self._claim

    @cached_property
    def _claim(self) -> Certainty:
        claim = self._cues.claim(self._passage, _words(self._intro), "")
        return "none" if claim == "absent" else claim

    @cached_property
    def _comments(self) -> list[str]:
        """Return the last comment at or above each row."""
        comments = [""]
        for row in self.rows:
            comments.append(row[:_REACH] if row.lstrip().startswith(("#", "//")) else comments[-1])
        return comments[1:]


def _in_prose(prose: Prose, imports: bool, instructs: bool) -> Iterator[Reference]:
    named = [(at, reference) for at, code in prose.spans for reference in _in_span(code)]
    named += [
        (m.start(), Reference("path", m[1], m[0]))
        for m in _AT_PATH.finditer(prose.without_code)
        if is_file_name(m[1]) and _PATH.fullmatch(m[1])
    ]
    named += [
        (m.start(), Reference("plain", m[0], m[0]))
        for m in _PLAIN_PATH.finditer(prose.without_code if instructs else "")
        if is_file_name(m[0]) and _PATH.fullmatch(m[0])
    ]
    named += _cursor_links(prose.passage.text)
    for at, reference in sorted(named):
        line, context = prose.place(at, len(reference.shown))
        is_loaded = instructs or extension(reference.target) in word_list("note extensions")
        stands_alone = is_loaded and context == f"@{reference.target}"
        claim = "sure" if stands_alone else prose.claim(at)
        form = "import" if stands_alone or (imports and prose.text[at] == "@") else reference.form
        yield reference._replace(form=form, line=line, context=context, claim=claim)


def _cursor_links(text: str) -> Iterator[tuple[int, Reference]]:
    """Yield the paths in Cursor's `mdc:` links, which the link check takes for addresses."""
    for link in _SKIPPED.finditer(_CODE_SPAN.sub(_blank, text)):
        if link[0].startswith("[") and (found := _CURSOR_LINK.search(link[0])):
            yield from ((link.start(), reference) for reference in _in_span(found[1]))


def _in_span(code: str) -> Iterator[Reference]:
    if len(code.split()) > 1:  # at any space, a no-break one too
        yield from _Shell().references(code)
        return
    path = _PLACE.sub("", code)
    if extension(path) in word_list("note extensions"):
        path = path.removeprefix("@")
    if ("/" in path or is_file_name(path)) and _PATH.fullmatch(path):
        is_run = path.startswith("./") and path.endswith(".sh")
        yield Reference("run" if is_run else "path", path, path)


def _in_code(block: CodeBlock, shell: _Shell) -> Iterator[Reference]:
    first = block.first_line
    entries = list(entries_in(block.rows))
    for row, path, root, root_row, remarks in entries:
        context, claim = link_context(block.rows[row], 0, 0), block.claim_of_entry(remarks)
        entry = Reference("entry", path, path, folder=root, block=first + root_row)
        yield entry._replace(line=first + row, context=context, claim=claim)
    for row, text in enumerate(() if entries else block.rows):
        for reference in shell.references(text):
            context, claim = link_context(text, 0, 0), block.claim(row)
            yield reference._replace(block=first, line=first + row, context=context, claim=claim)


def _words(text: str) -> str:
    """Return the text without code, paths and addresses, in which "old" or "gone" is no cue."""
    return " ".join(_AT_PATH.sub("", _URL.sub("", _CODE_SPAN.sub(" ", text))).split())


def _plain(path: str) -> str:
    return path.removeprefix("./").rstrip("/")


def _blank(found: re.Match[str]) -> str:
    """Return a stand-in that is as long as the match and holds no word."""
    return "·" * len(found[0])


class _Shell:
    """Reads the lines of one code block or span, and follows its `cd`s."""

    def __init__(self, *, has_left: bool = False) -> None:
        self._folder = ""
        self.has_left = has_left  # for another project or machine

    def references(self, line: str) -> Iterator[Reference]:
        commands = _SEPARATOR.split(_COMMENT.sub("", line)) if len(line) <= _LONGEST_COMMAND else ()
        for command in commands:
            words = command.split()
            while words and _PREAMBLE.fullmatch(words[0]):
                del words[0]
            if _opening(words, word_list("leaving commands")):
                self.has_left = True
            elif words[:1] == ["cd"]:
                self._folder = posixpath.normpath(" ".join(words[1:]) or "~")
                if _PATH.fullmatch(self._folder):  # for what is run there in a later block
                    yield Reference("argument", "", "", folder=self._folder)
            elif words and not self.has_left:
                run = _run(words)
                named = [run] if run and (run.manifest or _PATH.fullmatch(run.target)) else []
                named += (each for each in _arguments(words) if not run or each[1] != run.target)
                yield from (each._replace(folder=self._folder) for each in named)


def _run(words: list[str]) -> Reference | None:
    """Return what a command runs: a file, or a script that a file such as package.json defines."""
    if wrapper := _opening(words, word_list("wrappers")):
        rest = _after(wrapper, words)
        if rest and not _opening(rest, word_list("wrappers")) and (run := _run(rest)):
            return run
    if words[0].startswith(("./", "scripts/")):
        return _file("run", words[0])
    if run := _script(words):
        return run
    if interpreter := _opening(words, word_list("interpreters")):
        arguments = [word for word in _after(interpreter, words) if word not in ("+x", "-v", "-u")]
        if arguments and "." in arguments[0]:
            return _file("run", arguments[0])
    return None


def _arguments(words: list[str]) -> Iterator[Reference]:
    """Yield the files that a command is given, less those that it may make."""
    if not _PROGRAM.fullmatch(words[0]) or _opening(words, word_list("making commands")):
        return
    read = words[:-1] if _opening(words, word_list("copying commands")) else words
    for before, word in pairwise(read):
        if "." in word and not _BEFORE_OUTPUT.fullmatch(before):
            file = _file("argument", word)
            if is_file_name(file.target) and _PATH.fullmatch(file.target):
                yield file


def _file(form: Form, word: str) -> Reference:
    path = _PLACE.sub("", word)
    return Reference(form, path, path)


def _script(words: list[str]) -> Reference | None:
    for section in ("runners", "short runners"):
        if not (runner := _opening(words, _manifest_by_runner(section))):
            continue
        name, *rest = _after(runner, words) or [""]
        if not _SCRIPT.fullmatch(name) or "." in name:
            return None
        # "make sure it works" is a sentence.
        is_prose = " " not in runner and rest and rest[0].isalpha()
        is_built_in = f"{runner} {name}" in word_list("built-in commands")
        if is_prose or is_built_in or any(map(_ELSEWHERE.match, rest)):
            return None
        form: Form = "script" if section == "runners" or ":" in name else "command"
        return Reference(form, name, f"{runner} {name}", _manifest_by_runner(section)[runner])
    return None


def _opening(words: list[str], phrases: Collection[str]) -> str:
    """Return the longest of the phrases that the words begin with."""
    return next((p for p in (" ".join(words[:2]), " ".join(words[:1])) if p in phrases), "")


def _after(phrase: str, words: list[str]) -> list[str]:
    return words[phrase.count(" ") + 1 :]


class Cues:
    """Tells from one note's wording whether it claims that what it names exists today.

    A name in code is reported only if git had it, so no "add" or "create" can be a plan for it.
    """

    def __init__(self, note: Note, *, of_code: bool = False) -> None:
        self._note, self._of_code = note, of_code

    def claim(self, passage: Passage, before: str, after: str) -> Certainty:
        """Return what is claimed for a name in `passage`, given the words before and after it."""
        around, is_done = f"{before} | {after}", passage.task in ("x", "X")
        wish = "" if self._of_code else before
        is_made = _has_cue("made before", wish) or _has_cue("made around", around)
        if _has_cue("gone around", around) or (is_made and not is_done):
            return "absent"
        above = self._of_note | _of_headings(passage.headings, describes_project(self._note.path))
        scopes = {"before": before, "clause": _CLAUSE_END.split(before)[-1], "around": around}
        is_past = "doubt" in above or _date().search(around)
        if is_past or any(_has_cue(f"doubt {name}", scopes[name]) for name in scopes):
            return "none"
        is_planned = _has_cue("plan before", wish) or _has_cue("plan around", around)
        if not is_done and (is_planned or passage.task or "plan" in above):
            return "none"
        return "shipped" if "skill" in above else "sure"

    @cached_property
    def _of_note(self) -> set[str]:
        path, properties, passages = self._note.path, self._note.properties, self._note.passages
        if posixpath.basename(path) == "SKILL.md":
            return {"skill"}
        opening = "" if describes_project(path) else "\n".join(p.text for p in passages[:3])
        if _date().search(f"{path} {opening[:_REACH]}") or _VERSION_FOLDER.search(path):
            return {"doubt"}
        status = properties["status"].values if "status" in properties else ()
        words = " ".join([*_WORD_IN_NAME.findall(path), *status])
        return {kind for kind in ("doubt", "plan") if _has_cue(f"{kind} note", words)}


@lru_cache(maxsize=64)
def _of_headings(headings: tuple[str, ...], in_overview: bool) -> set[str]:
    """Return what headings make of the lines under them. Any note but an overview may be a log."""
    words = " | ".join(headings)
    is_log = _has_cue("doubt note", words) or any(map(_RELEASE.fullmatch, headings))
    if _date().search(words) or (is_log and not in_overview):
        return {"doubt"}
    plain = _NUMBER.sub("0", words)
    return {kind for kind in ("doubt", "plan") if _has_cue(f"{kind} heading", plain)}


@cache
def _date() -> re.Pattern[str]:
    """Return the pattern of a day or month, which makes what is under it a record of that time."""
    month = rf"\b{any_of(meanings('common', 'month'))}\.?,? 20\d\d"
    return re.compile(rf"20\d\d[-_/]?[01]\d[-_/]?[0-3]\d|{month}|{date_pattern()}", re.IGNORECASE)


def is_placeholder(path: str) -> bool:
    name = path.rpartition("/")[2].partition(".")[0].lower()
    words = {word.lower() for word in _WORD_IN_NAME.findall(path)}
    return name in word_list("placeholder names") or not words.isdisjoint(word_list("placeholders"))


def _has_cue(section: str, text: str) -> bool:
    """Whether `text` has one of the section's words, in any language."""
    return _cue_pattern(section).search(text.lower().replace("’", "'")) is not None


@cache
def _cue_pattern(section: str) -> re.Pattern[str]:
    cues = sorted(words("references", section))
    unspaced = [re.escape(cue) for cue in cues if unspaced_characters(cue)]
    spaced = [re.escape(cue).replace(r"\*", r"\w*") for cue in cues if not unspaced_characters(cue)]
    return re.compile("|".join([rf"(?<!\w)(?:{'|'.join(spaced)})(?!\w)", *unspaced]))
