"""Links in the pages of documentation sites."""

import json
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import pytest

from tests.support import outputs
from vaultd import Vault
from vaultd.audit.excerpts import readable
from vaultd.pipeline.publish import reindex
from vaultd.pipeline.session import open_session

HEADINGS = "## A & b\n## A & b\n## 2 café.x\n## Mine {#Own}\n"


def front(lines):
    return f"---\n{lines}\n---\n"


class Site(NamedTuple):
    files: dict
    page: str
    sound: str
    broken: str


SITES = {
    "MkDocs": Site(
        {
            "mkdocs.yml": "site_url: https://example.org/shop/\ndocs_dir: 'man' # here\n"
            "exclude_docs: |\n  old.md\n  drafts/\nx: !!python/name:os.system\n",
            "man/a/two.md": HEADINGS + "#Tight\n## 安装\n",
            "man/a/README.md": '--8<-- "README.md"\n',
            "man/api.md": "::: shop.cart\n",
            "man/index.md": "",
            "man/old.md": "",
            "man/map.png": "",
            "README.md": "# Install\n",
        },
        "man/a/one.md",
        """two.md#a-b two.md#a-b_1 two.md#2-cafex two.md#Own two.md#tight ../two/ /shop/a/two/
           README.md#install ../ ../../ two.md#_1 ../api.md#any ../map.png ../../map.png
           /other-site/""",
        """two.md#a--b two.md#A-b two.md#mine two two.html README.md#use ../old.md ../../README.md
           /shop/a/gone/ Two.md""",
    ),
    "Docusaurus": Site(
        {
            "web/docusaurus.config.js": "({baseUrl: '/shop/', docs: {path: '../docs'}})",
            "web/sidebars.js": "link: {type: 'generated-index', slug: '/a/all'}",
            "docs/b/_category_.json": '{"link": {"slug": "/a/more"}}',
            "web/static/img/map.png": "",
            "web/src/pages/help.tsx": "",
            "web/blog/2026-01-02-news.md": "",
            "docs/01-a/02-two.mdx": HEADINGS + "import Part from './_part.md';\n",
            "docs/01-a/_part.md": "## Part\n[a](from/any/page.md)\n",
            "docs/01-a/three.md": front("slug: /third"),
            "docs/01-a/four.md": front("id: fourth"),
            "docs/01-a/draft.md": front("draft: true"),
            "docs/b/b.md": "",
        },
        "docs/01-a/one.md",
        """02-two.mdx#a--b-1 two#Own /docs/a/two#part /shop/docs/third fourth ../b /help b/b.md
           /img/map.png @site/static/img/map.png /blog/news /docs/category/a /docs/tags three.md
           /docs/a/all /docs/a/more""",
        "two.md two#a-b /docs/a/three four draft.md /img/gone.png /docs/a/gone ./b/gone.md",
    ),
    "VitePress": Site(
        {
            ".vitepress/config.mts": "// srcDir: 'old'\nexport default {srcDir: 'src'}",
            "src/a/two.md": HEADINGS + "<!--@include: ./part.md{2,}-->\n",
            "src/a/part.md": "## Part\n",
            "src/a/index.md": "",
            "src/a/made.md": "<Table />\n",
            "src/pkg/[name].md": "",
            "src/public/map.png": "",
        },
        "src/a/one.md",
        """two#a-b-1 two.html#_2-cafe-x /a/two.md#2%20café.x two#part /a/ ./ index.md /map.png
           made#any /pkg/any""",
        "two#ab two/ /two /public/map.png /b/gone",
    ),
    "Hugo": Site(
        {
            "config/_default/hugo.toml": "baseURL = 'https://example.org/'\n",
            "content/a/Two Words.md": HEADINGS + "{{< note >}}\nA\n{{< /note >}}\n",
            "content/a/three.md": "+++\nslug = 'third'\naliases = ['/a/old/']\n+++\n",
            "content/a/four.md": front("url: /a/deep/four/") + "{{< made >}}\n",
            "content/a/draft.md": "+++\ndraft = true\n+++\n",
            "content/a/map.png": "",
            "static/files/list.csv": "",
            "layouts/index.redirects": "/a/latest/* /a/{{ $latest }}/:splat\n",
        },
        "content/a/one.md",
        """../two-words/#a--b /a/third /a/old/ /a/deep/four/#any ../map.png /files/list.csv /a/
           /tags/any/ /from-a-theme/a.png /a/latest/ $repository""",
        "../two-words/#gone /a/three/ three.md map.png ../draft/ /files/gone.csv",
    ),
    "Hugo with a theme": Site(
        {"config.toml": "baseURL = '/'\ntheme = 'b'\n", "content/a/two.md": HEADINGS},
        "content/a/one.md",
        "two.md#a--b two /a/two.md",
        "gone.md two.md#gone",
    ),
    "Jekyll": Site(
        {
            "_config.yml": "baseurl: /shop\n",
            "a/two.md": HEADINGS,
            "a/three.markdown": front("permalink: /third/\nredirect_from:\n  - /old/"),
            "LICENSE": "",
        },
        "a/one.md",
        "two.html#a--b two two.md#own /shop/third/ /shop/old/ ../LICENSE",
        "gone.html three.html two.html#gone /shop/gone/",
    ),
    "mdBook": Site(
        {
            "book.toml": '[output.html.redirect]\n"/a/old.html" = "two.html"\n',
            "src/SUMMARY.md": "[a](a/one.md) [b](a/two.md) [c](a/README.md)\n",
            "src/a/two.md": HEADINGS,
            "src/a/README.md": "",
            "src/a/unlisted.md": "",
            "LICENSE": "",
        },
        "src/a/one.md",
        "two.md#a--b two.html#Own index.md ./ old.html ../print.html ../../std/index.html",
        "README.md unlisted.md gone.html ../../LICENSE",
    ),
    "Starlight": Site(
        {
            "astro.config.mjs": "import starlight from '@astrojs/starlight';",
            "src/content/docs/a/Two v1.2.mdx": HEADINGS,
            "src/content/docs/a/three.md": front("slug: third"),
            "src/pages/help.astro": "",
            "src/assets/map.png": "",
            "public/list.csv": "",
        },
        "src/content/docs/a/one.md",
        "/a/two-v12/#a--b ../two-v12#_top /third/ /help/ /list.csv ../../../assets/map.png ~/a.png",
        "three.md /a/three/ two-v12/ /gone/ /a/two-v12/#gone",
    ),
    "a book with no README": Site(
        {
            "book.toml": "",
            "src/SUMMARY.md": "[a](./one.md)\n[b](<a b.md>)\n[c](a/two.md)\n<!-- [d](old.md) -->",
            **dict.fromkeys(["src/a b.md", "src/a/two.md", "src/two.md", "src/old.md"], ""),
        },
        "src/one.md",
        "index.html ./ toc.html a%20b.md a/two.md",
        "two.md old.md a/index.html",
    ),
    "posts": Site(
        {"_config.yml": "theme: minima\n", "_posts/2026-01-03-more.md": ""},
        "_posts/2026-01-02-news.md",
        "/2026/01/03/more.html /shop/2026/01/03/more.html ../03/more.html #markdown-toc",
        "/2026/01/03/gone.html",
    ),
    "a sidebar with a base": Site(
        {".vitepress/config.js": "sidebar: {base: '/a/'}", "index.md": "", "a/index.md": "# Fees"},
        "one.md",
        "/a/#fees",
        "/a/gone",
    ),
    "a relative slug": Site(
        {"docusaurus.config.js": "", "docs/a/two.md": front("slug: ../b") + "# A <!-- #c -->"},
        "docs/one.md",
        "/docs/b#c",
        "/docs/two",
    ),
    "settings typed on Windows": Site(
        {"mkdocs.yml": "docs_dir: a\\b #ours\ntoc:\n  separator: '.'\n", "a/b/two.md": "# A b"},
        "a/b/one.md",
        "../two/#a.b",
        "two",
    ),
    "routes that are rewritten": Site(
        {".vitepress/config.js": "rewrites: {'en/:rest*': ':rest*'}", "en/a/two.md": ""},
        "en/a/one.md",
        "/a/two two",
        "gone",
    ),
    "another slug function": Site(
        {"mkdocs.yml": "toc:\n  slugify: !!python/name:a.b\n", "docs/two.md": HEADINGS},
        "docs/one.md",
        "two.md#a--b two.md#2-Café-x",
        "two.md#gone",
    ),
    "translations": Site(
        {
            "hugo.toml": "contentDir = 'content/en'\n[languages.da]\ncontentDir = 'content/da'\n",
            "content/en/two.md": "# Fees\n",
            "content/da/two.md": "# Gebyrer\n",
        },
        "content/da/one.md",
        "/two/#fees /da/two/ ../two/#gebyrer",
        "../two/#fees",
    ),
    "a note beside the pages": Site(
        {"hugo.toml": "", "README.md": "", "old/two.md": ""},
        "old/one.md",
        "/any/page/ /#any two",
        "gone.md",
    ),
    "a part outside the pages": Site(
        {"mkdocs.yml": "", "docs/a.md": '--8<-- "parts/one.md"'}, "parts/one.md", "b.md #any", ""
    ),
    "addresses made of titles": Site(
        {
            "hugo.yaml": "permalinks:\n  blog: /blog/:slug/\n",
            "content/blog/1.md": front("title: Now in v1.2"),
        },
        "content/one.md",
        "/blog/now-in-v1.2/",
        "/blog/gone/",
    ),
    "an unknown generator": Site(
        {"docs/conf.py": "", "docs/a/two.md": HEADINGS},
        "docs/a/one.md",
        "/any/page any.html a/two.md two.md#a-b",
        "gone.md two.md#gone",
    ),
}


def faults(top):
    return [f for f in Vault(top).findings() if f.severity == "error"]


@pytest.mark.parametrize("name", SITES)
@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_link_is_right_if_the_site_serves_it(make_repo, name, start, end):
    site = SITES[name]
    page = "".join(f"[a]({to})\n" for to in (*site.sound.split(), *site.broken.split()))
    files = site.files | {site.page: page}
    repo = make_repo({p: (start + text.replace("\n", end)).encode() for p, text in files.items()})
    assert [f.quote for f in faults(repo.top)] == [f"[a]({to})" for to in site.broken.split()]


def test_mkdocs_leaves_html_as_it_is(make_repo):
    page = '<img src="map.png">\n<img src="../map.png">\n'
    repo = make_repo({"mkdocs.yml": "", "docs/one.md": page, "docs/map.png": ""})
    said = 'src="map.png" is not served by the MkDocs site; did you mean src="../map.png"?'
    assert [f.message for f in faults(repo.top)] == [said]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("MkDocs", "two.md#a--b", "two.md#a-b"),
        ("MkDocs", "../../README.md", None),
        ("VitePress", "two#_2-caféx", "two#_2-cafe-x"),
        ("Starlight", "./three.md", "../../third/"),
        ("mdBook", "README.md", "index.md"),
    ],
)
def test_fix_writes_only_what_the_site_serves(make_repo, fix, name, old, new):
    site = SITES[name]
    sound = "".join(f"[a]({to})\n" for to in site.sound.split())
    repo = make_repo(site.files | {site.page: f"{sound}[b]({old})\n"})
    assert fix(repo.top)[0] == ({site.page: f"{sound}[b]({new})\n".encode()} if new else {})


def test_fix_changes_no_fragment_where_a_plugin_may_alter_ids(make_repo, fix):
    page = "## Fees [A]\n\nA late return costs two coins for each day.\n\n[a](#fees) [b](#Fees-a)\n"
    settings = {"docusaurus.config.js": "remarkPlugins: [dropBadges]"}
    repo = make_repo(settings | {"docs/a.md": page.replace(" [A]", "")})
    repo.save({"docs/a.md": page})
    assert fix(repo.top)[0] == {}
    repo.write({"docusaurus.config.js": ""})
    assert fix(repo.top)[0]["docs/a.md"].endswith(b"[a](#fees-a) [b](#fees-a)\n")


def test_fix_follows_a_moved_page_in_the_manner_of_each_link(make_repo, fix):
    text = f"{HEADINGS}Orders are packed in the morning and leave before noon.\n"
    links = "[a](/a/two#a-b) [b](two.html) [c](two.md)\n"
    repo = make_repo({".vitepress/config.ts": "", "a/two.md": text, "a/one.md": links})
    repo.save()
    repo.move("a/two.md", "b/new.md")
    new = b"[a](/b/new#a-b) [b](../b/new.html) [c](../b/new.md)\n"
    changed, said = fix(repo.top)
    assert changed == {"a/one.md": new}, said


@pytest.mark.parametrize(
    "settings",
    [
        {".vitepress/config.ts": "sidebar: {base: '/docs/'}"},
        {"docusaurus.config.js": "plugins: [{path: 'team', routeBasePath: 'team'}]"},
    ],
)
def test_fix_takes_no_prefix_from_another_part_of_the_site(make_repo, fix, settings):
    text = f"{HEADINGS}Orders are packed in the morning and leave before noon.\n"
    repo = make_repo(settings | {"docs/two.md": text, "docs/one.md": "[a](/docs/two)\n"})
    repo.save()
    repo.move("docs/two.md", "docs/new.md")
    assert fix(repo.top)[0] == {"docs/one.md": b"[a](/docs/new)\n"}


@pytest.mark.parametrize(
    ("vault", "settings"),
    [
        ("", {"mkdocs.yml": ""}),
        ("docs/", {"mkdocs.yml": "exclude_docs: /_*"}),
        ("docs/", {"docusaurus.config.js": ""}),
        ("docs/", {"website/docusaurus.config.js": "docs: {path: '../docs'}"}),
    ],
)
def test_fix_keeps_the_slugs_of_an_obsidian_vault_that_is_a_site(make_repo, fix, vault, settings):
    page = "## Late fees\n\n[a](#late-fees) [[#late-fees]]\n"
    repo = make_repo(settings | {f"{vault}.obsidian/app.json": "{}", "docs/a.md": page})
    new = page.replace("[[#late-fees", "[[#Late fees").encode()
    assert list(fix(repo.top / vault)[0].values()) == [new]


def test_a_commit_answers_for_what_its_settings_break(make_repo, vaultd, check):
    repo = make_repo({"mkdocs.yml": "", "docs/a.md": "[b](../b/)\n", "docs/b.md": ""})
    repo.stage({"mkdocs.yml": "use_directory_urls: true\nexclude_docs: b.md\n"})
    assert check("--staged") == [("docs/a.md", 1, "broken-link")]
    repo.stage({"docs/c.md": "[tools](../tools/)\n", "tools/run": ""})
    assert "git add" not in vaultd("check", "--staged").out


def test_status_names_each_site(make_repo, vaultd):
    make_repo({"web/mkdocs.yml": "", "config.toml": "port = 1", "README.md": ""})
    said = vaultd("status").out
    assert "Links    must open on the MkDocs site of web/mkdocs.yml" in said
    assert "Hugo" not in said


SECRET = "# Takeover\n\nWe buy Acme. [a](gone.md) [b](../index.md)\n"


@pytest.mark.parametrize("obsidian", [{}, {"docs/.obsidian/app.json": "{}"}])
@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ("mkdocs.yml", "exclude_docs: |\n  inner/\n"),
        ("mkdocs.yml", "exclude_docs: |+\n  */takeover.md\n"),
        ("mkdocs.yml", "exclude_docs: |\n  /_vaultd/\n  inner/\n"),
        ("docs/.vitepress/config.ts", "srcExclude: ['[id].md', 'inner/**']"),
        ("docs/.vitepress/config.ts", "srcExclude: ['a.md', inner]"),
        ("docs/.vitepress/config.ts", "srcExclude: ['a.md'].concat(inner)"),
        ("mkdocs.yml", "draft_docs: !ENV DRAFTS\n"),
        ("docs/.vitepress/config.ts", "srcExclude: [\n  'inner/**',\n]"),
        ("docs/.vitepress/config.ts", "srcExclude: ['{inner,other}/**']"),
        ("docs/.vitepress/config.ts", "srcExclude,"),
    ],
)
def test_generated_files_omit_what_the_site_leaves_out(make_repo, vaultd, settings, text, obsidian):
    repo = make_repo({settings: "", "docs/index.md": "# Home\n", **obsidian})
    root = repo.top / "docs"

    def published():
        vaultd("reindex", "docs")
        return "".join(file.read_text() for file in root.glob("_*/*.md")) + str(outputs(root))

    published()
    repo.write({"docs/inner/takeover.md": SECRET})
    assert "takeover" in published()
    repo.write({settings: text})
    assert "takeover" not in published().lower()
    assert [f.path for f in faults(root)] == ["inner/takeover.md"]
    (root / "inner/takeover.md").unlink()
    assert "takeover" not in published().lower()


def test_reports_that_the_site_leaves_out_are_whole(make_repo, vaultd):
    repo = make_repo({"mkdocs.yml": "exclude_docs: |\n  /_*\n  a/\n", "docs/a/b.md": SECRET})
    vaultd("reindex", "docs")
    assert "Takeover" in str(outputs(repo.top / "docs"))


def test_generated_notes_are_drafts_where_a_site_has_those(make_repo, vaultd):
    repo = make_repo({"hugo.toml": "", "content/a.md": front("draft: true") + SECRET})
    vaultd("reindex", "content")
    notes = [file.read_text() for file in repo.top.glob("content/_vaultd/*.md")]
    assert {"\ndraft: true\n" in text.partition("\n---")[0] for text in notes} == {True}


@pytest.mark.parametrize(
    ("files", "pages", "hiding"),
    [
        ({"hugo.toml": ""}, "content", {"content/takeover.md": front("draft: True") + SECRET}),
        (
            {"hugo.toml": ""},
            "content",
            {"content/takeover.md": f"+++\ndraft = true\n+++\n{SECRET}"},
        ),
        (
            {"book.toml": "[book]", "src/SUMMARY.md": "- [a](index.md)\n- [b](takeover.md)\n"},
            "src",
            {"src/SUMMARY.md": "- [a](index.md)\n<!-- [b](takeover.md) -->\n[c](no-takeover.md)"},
        ),
        (
            {"config/_default/hugo.toml": "contentDir = 'docs'"},
            "docs",
            {"docs/takeover.md": front("draft: true") + SECRET},
        ),
        ({"hugo.toml": ""}, "content", {"hugo.toml": "ignoreFiles = ['take.*']"}),
        ({"mkdocs.yml": ""}, "docs", {"mkdocs.yml": "exclude_docs: takeover.md\n"}),
    ],
)
def test_files_that_a_site_copies_say_nothing_of_its_drafts(
    make_repo, vaultd, files, pages, hiding
):
    shown = files | {f"{pages}/index.md": "We sell pots.\n", f"{pages}/takeover.md": SECRET}
    repo = make_repo(shown)
    for change, is_published in ((shown, True), (hiding, False), (shown, True)):
        repo.write(change)
        vaultd("reindex", pages)
        assert ("takeover" in (repo.top / pages / "_backlinks.json").read_text()) == is_published
        assert ("Acme" in vaultd("audit", pages, "--show").out) == is_published


def named_in_hugo(repo, day=date(2026, 6, 15)):
    """Return the notes that `_backlinks.json` names, which must be those that a judge may read."""
    session = replace(open_session(repo.top / "content"), today=lambda: day)
    judged = {file.path for file in reindex(session, readable)} - {"home.md"}
    linking = json.loads((repo.top / "content/_backlinks.json").read_text())["backlinks"]
    assert set(linking.get("home.md", ())) == judged
    return judged


HOME = "See [[home]].\n"
HUGO = {
    "hugo.toml": "[frontmatter]\npublishDate = ['goLive', ':default']\nexpiryDate = ['until']\n",
    "content/home.md": "",
}


def test_only_the_pages_that_hugo_builds_are_named_in_what_it_copies(make_repo):
    hidden = {
        "future.md": front("date: 2026-07-01"),
        "scheduled.md": front("date: 2020-01-01\npublishDate: '2026-07-01T09:00:00+02:00'"),
        "words.md": front("pubdate: 01 Jul 2026"),
        "seconds.md": front("date: 4070908800"),
        "expired.md": front("expiryDate: 2026-01-01"),
        "expiring.md": front("unpublishdate: 2027-01-01"),
        "own-start.md": front("goLive: 2026-07-01"),
        "own-end.md": front("until: 2026-01-01"),
        "2026-07-01-named.md": "",
        "toml.md": "+++\npublishDate = 2026-07-01T09:00:00Z\n+++\n",
        "json.md": '{\n  "title": "A", "draft": true\n}\n',
        "saved.md": "\ufeff\r\n---\r\nDraft: 1\r\n---\r\n",
        "wrapped.md": front("draft:\n  true"),
        "unrendered.md": front("build:\n  render: never"),
        "bundle/index.md": front("headless: true"),
        "bundle/part.md": "",
        "cascade/_index.md": front("cascade:\n  - draft: true"),
        "cascade/deep/\U0001f600.md": "",
        "section/_index.md": front("draft: true"),
    }
    built = {
        "past.md": front("date: 2026-06-01T09:00:00Z # soon\ndraft: false\nexpiryDate: ''"),
        "event.md": front("starts: 2026-07-01\n# draft: true\npublished: true"),
        "prose.md": front("title: A") + "draft = true\ndate: 2026-07-01\n\n",
        "bundle-two.md": "",
        "section/page.md": "",
        "typed/_index.md": front("cascade:\n  type: docs"),
        "typed/page.md": "",
    }
    repo = make_repo(HUGO | {f"content/{p}": text + HOME for p, text in (hidden | built).items()})
    assert named_in_hugo(repo) == set(built)


def test_a_scheduled_page_is_named_once_its_day_has_ended_everywhere(make_repo):
    post = {"content/a/index.md": front("date: 2026-06-15") + HOME, "content/a/part.md": HOME}
    repo = make_repo(HUGO | post)
    for day, named in ((16, set()), (17, {"a/index.md", "a/part.md"}), (14, set())):
        assert named_in_hugo(repo, date(2026, 6, day)) == named
    (repo.top / "content/a/index.md").unlink()
    assert named_in_hugo(repo, date(2026, 6, 14)) == {"a/part.md"}


def test_hugos_content_is_known_outside_a_repository(make_vault):
    top = make_vault({"hugo.toml": "", "content/a.md": front("draft: true") + SECRET})
    Vault(top / "content").reindex()
    assert "a.md" not in (top / "content/_backlinks.json").read_text()
    assert "\ndraft: true\n" in (top / "content/_vaultd/index.report.md").read_text()
