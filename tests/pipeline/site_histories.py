"""Random edits to a documentation site in `docs/`, and to its settings. Paths start at the top."""

from tests.support import write

SETTINGS = [
    ("mkdocs.yml", ["", "exclude_docs: a/\n", "use_directory_urls: false\n", "docs_dir: docs/a\n"]),
    ("docusaurus.config.js", ["", "routeBasePath: '/'", "locales: ['en', 'fr']"]),
    ("docs/.vitepress/config.ts", ["", "srcExclude: ['a/**']", "rewrites: {}"]),
    ("hugo.toml", ["contentDir = 'docs'\n", "contentDir = 'docs'\ntheme = 'b'\n", ""]),
    ("book.toml", ['src = "docs"\n', ""]),
    ("docs/_config.yml", ["", "permalink: pretty\n", "exclude: [a]\n"]),
    ("docs/conf.py", [""]),
]
PAGES = ["one.md", "two.md", "a/index.md", "a/one.md", "a/three.mdx", "_part.md", "SUMMARY.md"]
OTHERS = ["README.md", "docs/a/map.png", "static/map.png", "docs/public/map.png"]
FRONTMATTER = ["", "", "", "slug: two", "slug: /a/new", "draft: true", "permalink: /new/"]
FRONTMATTER += ["date: 2099-01-01"]
FOLDERS = ["", "", "", "../", "/", "a/", "/a/", "/docs/", "/docs/a/"]
NAMES = ["one.md", "two.md", "one", "two/", "one.html", "three", "index.md", "new/", "map.png", ""]
LINES = ["## A & b", "## Fees", "## B {#fees}", '--8<-- "README.md"', "{{#include _part.md}}"]


def link(rng):
    address = rng.choice(FOLDERS) + rng.choice(NAMES) + rng.choice(["", "#a-b", "#a--b", "#fees"])
    return rng.choice([*[f"[a]({address})"] * 40, *[f'<a href="{address}">'] * 9, "[[one]]"])


def page(rng):
    front = rng.choice(FRONTMATTER)
    blocks = [*rng.sample(LINES, rng.randrange(3)), *(link(rng) for _ in range(rng.randrange(9)))]
    return (front and f"---\n{front}\n---\n") + "\n\n".join(blocks) + "\n"


def edit(top, rng, seed):
    """Make one change, and return its path. The seed chooses the generator."""
    settings, texts = SETTINGS[seed % len(SETTINGS)]
    path = rng.choice([*(f"docs/{name}" for name in PAGES * 3), *OTHERS, ".gitignore"])
    if rng.random() < (0.1 if (top / settings).exists() else 0.6):
        path = settings
    if (top / path).exists() and rng.random() < 0.2:
        (top / path).unlink()
    elif path in (settings, ".gitignore"):
        write(top / path, rng.choice(texts if path == settings else ["", "new/\n*.png\n"]))
    elif (top / path).exists() and rng.random() < 0.5:  # which changes no address
        write(top / path, f"{(top / path).read_text()}\n{rng.choice(LINES[:3])}\n")
    else:
        write(top / path, page(rng))
    return path
