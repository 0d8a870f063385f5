"""Describes how each site generator turns files into addresses. This is data for one resolver.

A field that ends in `_if` is a regular expression, which is looked for in a site's settings, and
one that ends in `_key` matches the name of a setting. Folders may have wildcards.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

_ALWAYS, _NEVER = "", "(?!)"
_DATE = r"\d{4}-\d\d-\d\d-"


class Generator(NamedTuple):
    name: str
    settings: str  # the names of its settings file, from the site's folder
    folders: tuple[tuple[str, str], ...]  # the folders of pages, each with its address
    folder_key: str = _NEVER  # the setting that moves the first of those
    address_key: str = _NEVER  # the setting that gives it another address
    is_site_if: str = _ALWAYS  # for a settings file whose name other programs use too
    has_own_folder: bool = False  # all else in the site's folder is the site's too
    more_settings: tuple[str, ...] = ()  # wildcards, from the site's folder
    folder_settings: tuple[str, ...] = ()  # files by which a folder may get a page and a `slug`
    static: tuple[str, ...] = ()  # the folders that are served as they are
    static_key: str = _NEVER
    base_key: str = _NEVER  # the setting with the path that the whole site lies under
    adds_base: bool = False  # to a link that starts with a slash

    pages: tuple[str, ...] = (".md",)
    indexes: str = r"index"  # the names of the page that stands for its folder
    dropped: str = _NEVER  # from the start of each name in a page's address
    dates_posts: bool = False  # a post's date and categories become folders of its address
    spelling: Literal["", "lower", "slug"] = ""  # of those names
    as_folder_if: str = _ALWAYS  # `a.md` is served as `a/`
    as_file_if: str = _ALWAYS  # `a.md` is served as `a.html`
    renames: tuple[str, ...] = ()  # frontmatter keys that replace the last name; the first wins
    moves: tuple[str, ...] = ()  # those that replace the whole address
    aliases: tuple[str, ...] = ()  # those that add addresses
    copies: bool = True  # other files among the pages are served too

    by_file_if: str = _NEVER  # a markdown link may name a file, and gets its address
    from_roots: bool = False  # also from the folder of pages, or the site's
    endings: tuple[str, ...] = ("",)  # that such a link may leave out
    md_as_html: bool = False  # `.md` in a markdown link is merely changed to `.html`
    bundles: bool = False  # a picture is found from its page, wherever it lies
    is_read_on_github: bool = False  # so what works there is right as well

    slugs: Literal["github", "mkdocs", "vitepress"] = "github"
    other_slugs_if: str = r"slugify"
    extends_markdown_if: str = r"(?i)(?:remark|rehype)Plugins"  # which may alter any heading's id
    unmarked_headings: str = _NEVER  # lines that get an anchor, and are no headings on GitHub
    includes_from_top: bool = False  # an include starts at the site's folder, if it can
    makes_anchors: tuple[tuple[str, str], ...] = ()  # each an `_if`, and text that a plugin fills

    generates_if: str = _NEVER  # it may serve addresses that no file stands for
    generates_files_if: str = _NEVER  # and a link may name those as files
    rewrites_if: str = _NEVER  # a page may be served at an address that cannot be worked out

    left_out: tuple[str, ...] = (".*",)  # gitignore patterns, from the folder of pages
    left_out_key: str = _NEVER
    may_leave_out: tuple[tuple[str, str], ...] = ()  # each an `_if`, and a pattern
    contents: str = ""  # the file that lists all pages that are built
    has_drafts: bool = False  # `draft: true` leaves a page out


_MKDOCS_MAKERS = r"INHERIT|^hooks|gen-files|mono_?repo|multirepo|auto-?(?:api|nav)|- simple|gallery"

GENERATORS = (
    Generator(
        "MkDocs",
        "mkdocs.yml mkdocs.yaml",
        folders=(("docs", ""),),
        folder_key="^docs_dir",
        static_key="custom_dir",
        base_key="^site_url",
        pages=(".md", ".markdown", ".ipynb"),
        indexes="index|README",
        as_folder_if=r"\A(?![\s\S]*^use_directory_urls: *[fF])",
        as_file_if=r"^use_directory_urls: *[^ tT]|INHERIT",
        by_file_if=_ALWAYS,
        slugs="mkdocs",
        other_slugs_if=r"slugify|separator: *\W?[_.+~]|INHERIT",
        unmarked_headings=r'^#{1,6}([^#\s].*)|^[ \t]*===[!+]* +"(.*)"',
        extends_markdown_if="^hooks|macros",
        includes_from_top=True,
        makes_anchors=(("", r"^ *::: "), ("^hooks", "<!--"), ("combine_header_slug", '=== "')),
        generates_if=rf"{_MKDOCS_MAKERS}|- (?:\w+/)?(?:blog|rss|coverage|redirects)",
        generates_files_if=_MKDOCS_MAKERS,
        rewrites_if=r"INHERIT|- (?:\w+/)?(?:i18n|blog|(?:auto|ez|roam)links|obsidian)|relative_to_",
        left_out=(".*", "/templates/"),
        left_out_key="^(?:exclude|draft)_docs",
        may_leave_out=(
            (r"- (?:\w+/)?blog", "posts/"),
            (r"INHERIT|- (?:exclude|file-filter):", "*"),
        ),
    ),
    Generator(
        "Docusaurus",
        " ".join(f"docusaurus.config.{end}" for end in ("js", "ts", "mjs", "mts", "cjs")),
        folders=(
            ("docs", "docs"),
            ("versioned_docs/*", "docs"),
            ("i18n/*/docusaurus-plugin-content-docs*/*", "docs"),
            ("blog", "blog"),
            ("i18n/*/docusaurus-plugin-content-blog", "blog"),
            ("i18n/*/docusaurus-plugin-content-pages", ""),
            ("src/pages", ""),
        ),
        folder_key="path",
        address_key="routeBasePath",
        has_own_folder=True,
        more_settings=("sidebars*", "versions.json"),
        folder_settings=("_category_.json", "_category_.yml"),
        static=("static",),
        static_key="staticDirectories",
        base_key="baseUrl",
        adds_base=True,
        pages=(".md", ".mdx", ".js", ".jsx", ".ts", ".tsx"),
        indexes="(?i:index|readme|{folder})",
        dropped=rf"{_DATE}|(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])",
        renames=("slug", "id"),
        copies=False,
        by_file_if=_ALWAYS,
        from_roots=True,
        bundles=True,
        generates_if=_ALWAYS,
        rewrites_if=r"locales: *(?!\s*\[\s*\S[\w-]+\S,?\s*\])|versions\.json|createRedirects",
        left_out=(".*", "_*"),
        has_drafts=True,
    ),
    Generator(
        "VitePress",
        " ".join(
            f".vitepress/config{index}.{end}"
            for index in ("", "/index")
            for end in ("js", "ts", "mjs", "mts")
        ),
        folders=(("", ""),),
        folder_key="srcDir",
        more_settings=(".vitepress/config/*",),
        static=("{pages}public",),
        static_key="publicDir",
        base_key="base",
        adds_base=True,
        as_folder_if=_NEVER,
        md_as_html=True,
        bundles=True,
        slugs="vitepress",
        extends_markdown_if=r"[cC]onfig\W+md\b",
        generates_if=r"rewrites|ignoreDeadLinks|buildEnd",
        rewrites_if=r"rewrites",
        left_out=(".*", "node_modules/", "dist/"),
        left_out_key="srcExclude",
    ),
    Generator(
        "Hugo",
        " ".join(
            f"{folder}{name}.{end}"
            for folder in ("", "config/_default/")
            for name in ("hugo", "config")
            for end in ("toml", "yaml", "yml", "json")
        ),
        folders=(("content", ""),) * 2,  # a language with no folder of its own keeps the usual one
        folder_key="(?i:contentDir)|source(?=\\W+content)",
        is_site_if=r"(?i)\A\S*(?:hugo\.|_default/)|^\W?baseurl\W? *[:=]",
        has_own_folder=True,
        more_settings=("config/_default/*", "layouts/_markup/*", "layouts/_default/_markup/*"),
        static=("static", "assets", "themes/*/static", "themes/*/assets"),
        may_leave_out=((r"(?i)ignoreFiles|excludeFiles|cascade", "*"),),
        static_key="(?i:staticDir)|source(?=\\W+(?:static|assets))",
        base_key="(?i:baseURL)",
        pages=(".md", ".markdown", ".html", ".adoc", ".org", ".rst"),
        indexes="_?index",
        spelling="lower",
        as_file_if="(?i)uglyURLs",
        renames=("slug",),
        moves=("url",),
        aliases=("aliases",),
        # A render hook does this, and a theme may bring one.
        by_file_if=r"(?i)theme|imports|languages|render-link|renderHooks",
        from_roots=True,
        endings=("", ".md", "/index.md", "/_index.md"),
        other_slugs_if=r"(?i)auto\w*IDType|render-heading",
        extends_markdown_if="render-heading|render-link",
        unmarked_headings=r"^(\S.*)\n: ",
        generates_if=_ALWAYS,
        rewrites_if=r"(?i)permalinks|languages|mounts|disablePathToLower|removePathAccents",
        has_drafts=True,
    ),
    Generator(
        "mdBook",
        "book.toml",
        folders=(("src", ""),),
        folder_key="^src",
        base_key="^site-url",
        indexes="index|(?i:readme)",
        as_folder_if=_NEVER,
        md_as_html=True,
        generates_if=r"^\[preprocessor\.",
        extends_markdown_if=r"^\[preprocessor\.",
        contents="SUMMARY.md",
    ),
    Generator(
        "Starlight",
        " ".join(f"astro.config.{end}" for end in ("js", "ts", "mjs", "mts")),
        folders=(("src/content/docs", ""), ("src/pages", "")),
        has_own_folder=True,
        is_site_if="starlight",
        static=("public",),
        static_key="publicDir",
        base_key="base",
        pages=(".md", ".mdx", ".markdown", ".mdoc", ".astro", ".html"),
        spelling="slug",
        as_file_if=r"format: *\W(?:file|preserve)",
        moves=("slug",),
        copies=False,
        by_file_if=r"(?i)relative|markdown-?links",
        bundles=True,
        generates_if=r"plugins:|redirects",
        rewrites_if=r"locales|[vV]ersions",
        left_out=(".*", "_*.md", "_*.mdx"),
        has_drafts=True,
    ),
    Generator(
        "Jekyll",
        "_config.yml _config.yaml",
        folders=(("", ""),),
        folder_key="^source",
        is_site_if=r"\A(?![\s\S]*^(?:source_dir|execute|sphinx):)",  # not Hexo or Jupyter Book
        more_settings=("_plugins/*",),
        base_key="^baseurl",
        pages=(".md", ".markdown", ".html"),
        indexes="index|README",
        dropped=f"_|{_DATE}",
        dates_posts=True,
        renames=("slug",),
        moves=("permalink",),
        aliases=("redirect_from",),
        is_read_on_github=True,
        extends_markdown_if="^_plugins/",
        generates_if=r"plugins|^(?:gems|collections|permalink|paginate|remote_theme)",
        rewrites_if=r"permalink|^collections_dir",
        left_out=(".*", "_vaultd/", "_backlinks.json", "_includes/", "_drafts/", "_site/"),
        left_out_key="^exclude",
    ),
)
SETTINGS_FILES = {name: each for each in GENERATORS for name in each.settings.split()}

# Files that show a generator whose rules vaultd does not know, such as Sphinx or docsify.
OTHER_SETTINGS = """
    conf.py .vuepress _sidebar.md _coverpage.md .gitbook.yaml book.json mint.json docs.json
    docfx.json _quarto.yml _toc.yml myst.yml theme.config.tsx theme.config.jsx rspress.config.ts
    .eleventy.js eleventy.config.js retype.yml zensical.toml .dumirc.ts quartz.config.ts
    CNAME siteConfig.js _config.yml astro.config.mjs astro.config.ts
"""
