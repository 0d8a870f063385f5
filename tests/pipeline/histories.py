"""Random edits to a vault. Names are few, so that nearly every edit collides with something."""

import json
import shutil

from tests.support import write

NAMES = ["Plan", "Plans", "plan", "Otter", "River Otter", "river-otter", "Mira", "0001 Use", "Café"]
NAMES += ["README", "CLAUDE", "2026-01-01", "2026-01-03"]  # they speak of their project
NAMES += ["index", "log", "Plan (conflicted copy 2026-01-03)"]
NAMES += ["c-Otter"]  # which `[[c/Otter]]` may mean
FOLDERS = ["", "", "a/", "a/deep/", "b/", "drafts/bot/", "Templates/", "raw/", "wiki/"]
SUBJECTS = ["mira", "Mira S", "otter", "atlas"]
HEADINGS = ["Setup", "Winter feeding", "winter-feeding", "Diet"]
DAYS = ["2026-01-01", "2026-01-03", "2026-02-20"]
SENTENCES = [
    "Prefer Riverpod.",
    "Avoid Riverpod.",
    "Use Redis for the cache.",
    "Use Memcached for the cache.",
    "Do not use Redis for the cache.",
    "Use Provider instead of Riverpod.",
    "The timeout is 30 seconds.",
    "The timeout is 2 minutes.",
    "Jangan pakai Redis untuk cache.",
    "- Database: MySQL",
    "- Database: SQLite",
    "- Python 3.12",
    "- Python 3.13",
    "We use npm as the package manager.",
    "We use yarn as the package manager.",
    "Switched from npm to pnpm.",
    "The otter cache TTL is 15 minutes.",
    "The otter cache TTL is 60 seconds.",
    "<<<<<<< ours\nRan.\n=======\nSwam.\n>>>>>>> theirs",
    '```dataview\nLIST FROM "a/deep" OR "c"\n```',
    "Taken from `raw/Otter.md`.",
    " ".join(f"[[{folder}/{name}]]" for folder in ("old/a", "c") for name in NAMES[:6]),
    "Otters sleep on their backs. ^nap",
    " ".join(f"The river bends past meadow number {n} on its way to the sea." for n in range(9)),
]
CONFIGS = [
    "notebooks: drafts\n",
    "notebooks: drafts\nignore: [b/]\n",
    "notebooks: drafts\nseverities: {orphan: off, broken-heading: warning}\n",
    "notebooks: drafts\nseverities: {broken-link: info, negation: error, duplicate: warning}\n",
    "notebooks: drafts\nseverities: {broken-link: off, option-group: off, revision: info}\n",
    "sources: [a]\n",
    "facts: {many_valued: [role]}\n",
]


def link(rng):
    path = rng.choice(["", "", "", "a/", "../", "/"]) + rng.choice([*NAMES, "Otters", "Lutra"])
    fragment = rng.choice(["", "", f"#{rng.choice(HEADINGS)}", "#^nap"])
    return rng.choice(
        [
            f"[[{path}{fragment}]]",
            f"[[{path}{fragment}]]",
            f"[text](<{path}.md{fragment}>)",
            f"%% [[{path}]] %%",
            f"[[{path}]] %% vaultd: ignore %%",
            f"[[#{rng.choice(HEADINGS)}]]",
            "![[map.png]]",
            "[[mira.brief]] [[q.answer]] [[index.report]]",
        ]
    )


def frontmatter(rng):
    name = rng.choice([*NAMES, "Lutra", "ADR-0001"])
    choices = {
        "supersedes": f'"[[{name}]]"',
        "superseded_by": name,
        "coexists_with": f"[[{name}]]",
        "redirect_to": name,
        "aliases": f"[{rng.choice(['Lutra', 'Mira S', 'Plann'])}]",
        "title": rng.choice(["Otters", "Lutra"]),
        "status": rng.choice(["archived", "accepted"]),
        "project": rng.choice(["atlas", "Mira"]),
        "review_status": "pending",
        "review_after": rng.choice(DAYS),
        "expires_at": rng.choice(DAYS),
        "vaultd": rng.choice(["ignore", "no-conflicts"]),
        "sources": f"[raw/{name}.md, {rng.choice(['raw/deep/', 'a/Plan.md', 'Otter.md'])}]",
        "broken": "a: b",
    }
    keys = rng.sample(sorted(choices), rng.choice([0, 0, 1, 1, 2]))
    return "---\n" + "".join(f"{key}: {choices[key]}\n" for key in keys) + "---\n" if keys else ""


def note(rng):
    blocks = [
        rng.choice([link(rng), link(rng), rng.choice(SENTENCES), f"# {rng.choice(HEADINGS)}"])
        for _ in range(rng.randrange(6))
    ]
    return frontmatter(rng) + "\n\n".join(blocks) + "\n"


def fact(rng):
    role, own, other = rng.choice(["designer", "editor"]), *rng.sample("xyz", 2)
    choices = [
        {"text": f"Mira is the {role}.", "predicate": "role", "object": role, "id": own},
        {"text": f"Mira is the {role}.", "predicate": "role", "object": role, "supersedes": other},
        {"text": rng.choice(SENTENCES), "valid_until": rng.choice(DAYS)},
        {"text": "Waiting for the audit.", "tags": ["status"], "at": rng.choice(DAYS)},
        {"text": "Clear the cache.", "type": "solution", "id": own, "at": DAYS[0]},
        {"type": "outcome", "solution": own, "outcome": "failed", "at": rng.choice(DAYS)},
        {"text": "Works at Acme.", "id": "acme", "at": rng.choice(DAYS)},
        {"text": "Left Acme.", "supersedes": "acme", "at": rng.choice([*DAYS, None])},
        {"no text": True},
    ]
    return json.dumps(rng.choice(choices)) + rng.choice(["\n", "\n", "\n", "\n" * 70, '\n{"te'])


def edit(root, rng):
    """Make one change, and return the paths that a watcher would have been told of."""
    paths = _edit(root, rng)
    for folder in sorted(root.glob("[!._]*/**/"), reverse=True):  # a copy has no empty ones
        if not any(folder.iterdir()):
            folder.rmdir()
    return paths


def edit_wiki(root, rng):
    """Make one change to a small wiki, most often to a source or a page that cites it."""
    if rng.random() < 0.3:
        return edit(root, rng)
    source, page = rng.sample(NAMES[3:7], 2)
    path, text = rng.choice(
        [
            (f"raw/{source}.md", note(rng)),
            (f"raw/{source}.md", note(rng)),
            (f"wiki/{page}.md", f"---\nsources: raw/{source}.md\n---\n{link(rng)}\n"),
            ("wiki/index.md", f"[[wiki/{page}]] [[wiki/{source}]]\n"),
        ]
    )
    write(root / path, text)
    return [path]


def _edit(root, rng):
    files = sorted(
        name
        for path in root.rglob("*")
        if path.is_file() and (name := path.relative_to(root).as_posix())[0] not in "._"
        if name != "vaultd.yaml"
    )
    new = rng.choice(FOLDERS) + rng.choice(NAMES) + ".md"
    old = rng.choice(files) if files else None
    move = rng.choice(
        ["write"] * 5 + ["fact"] * 3 + ["other", "prepend", "delete", "move", "folder"]
    )
    if move == "fact":
        log = f"facts/{rng.choice(SUBJECTS)}{rng.choice(['', '/more'])}.jsonl"
        (root / log).parent.mkdir(parents=True, exist_ok=True)
        with (root / log).open("a", encoding="utf-8") as stream:
            stream.write(fact(rng))
        return [log]
    if move == "other":
        return _edit_other(root, rng)
    if move == "write" or old is None:
        write(root / new, note(rng))
        return [new]
    if move == "prepend":
        write(root / old, b"\n" + (root / old).read_bytes())
        return [old]
    if move == "move":
        (root / new).parent.mkdir(parents=True, exist_ok=True)
        (root / old).replace(root / new)
        return [old, new]
    if move == "folder" and "/" in old and not old.startswith("c/"):
        shutil.rmtree(root / "c", ignore_errors=True)
        (root / old).parent.rename(root / "c")
        return [old.rpartition("/")[0], "c"]
    (root / old).unlink()
    return [old]


def _edit_other(root, rng):
    card = {"type": "file", "file": rng.choice(FOLDERS) + rng.choice(NAMES) + ".md"}
    path, content = rng.choice(
        [
            ("vaultd.yaml", rng.choice(CONFIGS)),
            (rng.choice(FOLDERS) + "map.png", "pixels"),
            ("Views.base", f'filters: file.inFolder("{rng.choice(FOLDERS)}")'),
            ("Board.canvas", json.dumps({"nodes": [card]})),
        ]
    )
    write(root / path, content)
    return [path]
