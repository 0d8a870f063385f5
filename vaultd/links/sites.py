"""Tells what a documentation site serves for a link, by its generator's rules.

Paths start at the top of the repository, and addresses at the root of the site.
"""

from __future__ import annotations

import json
import marshal
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import astuple, replace
from functools import cache, cached_property, partial
from itertools import chain
from typing import NamedTuple

from vaultd import layout
from vaultd.config.generators import OTHER_SETTINGS, SETTINGS_FILES
from vaultd.config.sites import Site, site_of
from vaultd.links.anchors import letters_of
from vaultd.links.resolve import is_address
from vaultd.notes.github_markdown import slug_of
from vaultd.notes.model import Link
from vaultd.notes.model import UnreadableError as UnparsedError
from vaultd.notes.parse import frontmatter_and_body
from vaultd.store import repository
from vaultd.store.catalog import Catalog, packed
from vaultd.store.check import Touched
from vaultd.text.unicode import decode

_FENCED = re.compile(r"^[ \t]*(```+|~~~+).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_SHORTCODE = re.compile(r"\{\{[<%][ /]*([\w/-]+)")
# A line that brings in another file's text, or else text that a program makes.
_INCLUDE = re.compile(
    r"""^[ \t]*(?:
        (?: -+8<-+ | \{\{\ ?\#include | <!--\ ?@include: | \{%-?\ ?include\S* | \{!>?
          | import\ \w+\ from(?=.*\.mdx?\W) ) [ \t]* ["']? ([^\s"'{}!\#:]*?\.mdx?(?!\w))?
      | <(?!Badge|LinkCard|Image|Br)[A-Z][\w.]*(?:\s[^<>]*)?/> | \{\{.*\}\}[ \t]*$
      | \#.*\{[{%] | <.*\s(?::id=|id=\{) )""",
    re.MULTILINE | re.VERBOSE,
)
_MADE_BY_GENERATORS = re.compile(
    r"/(?:(?:tags|categories|archive|authors|page)(?:/.*)?|(?:404|print|search|toc)(?:\.html|/)?"
    r"|[\w-]+\.(?:xml|json|css|js)|llms[\w-]*\.txt)$"
)
_TOML_DRAFT = re.compile(r"\s*\+\+\+.*\n(?:(?!\+\+\+).*\n)*?draft *= *true")
_DATED = re.compile(r"\d{4}[-/]\d\d[-/]\d\d[-/]")
_SLUG_SETTING = re.compile(r"""\bslug["']? *: *["']?/[\w./-]+""")
_LANGUAGE = re.compile(r"\.[a-z]{2}(?:[-_][A-Za-z]{2,4})?$")


class Page(NamedTuple):
    """Holds what a page's own text says about how it is served."""

    name: str = ""  # in place of the file's name
    address: str = ""
    aliases: tuple[str, ...] = ()
    title: str = ""
    is_draft: bool = False
    includes: tuple[str, ...] = ()  # as written; "" for text that vaultd cannot see
    headings: tuple[str, ...] = ()  # those that only this generator knows


def store_sites(catalog: Catalog, touched: Touched) -> bool:
    """Store the sites and their pages. Return whether that may change any link in a site."""
    read, written = touched.repository.read, touched.repository.written

    def files_in(folder: str) -> list[str]:
        return [path for path, kind in repository.children(catalog, folder) if kind == "file"]

    def named(names: Iterable[str]) -> list[str]:
        return sorted({path for name in set(names) for path in repository.named(catalog, name)})

    def with_slugs(site: Site) -> Site:
        paths = filter(site.pages_of, named(site.generator.folder_settings))
        slugs = (_SLUG_SETTING.findall(decode(read(path) or b"").text) for path in paths)
        return replace(site, text="\n".join([site.text, *chain(*slugs)]))

    found = (site_of(path, read, files_in) for path in named(map(layout.file_name, SETTINGS_FILES)))
    sites = [with_slugs(site) for site in found if site]
    unknown = set(named(OTHER_SETTINGS.split())).difference(site.settings for site in sites)
    others = sorted({path[: path.rfind("/") + 1] for path in unknown})
    stored = json.dumps([list(map(astuple, sites)), others]) if sites or others else ""
    if is_new := stored != catalog.recall(repository.SITES):
        catalog.remember(repository.SITES, stored)
        catalog.run("DELETE FROM site_pages")
        written = set(catalog.column("SELECT path FROM repository WHERE kind = 'file'"))
    for path in written if sites else ():
        site, page = _owner(sites, path), Page()
        is_ignored = catalog.config.ignores(catalog.config.coverage.from_vault(path))
        if site and path.endswith(site.generator.pages) and not is_ignored:
            page = _page_of(site, decode(read(path) or b"").text)
        blob = packed(tuple(page)) if any(page) else None
        if blob != catalog.value("SELECT page FROM site_pages WHERE path = ?", path):
            is_new = True
            catalog.run("DELETE FROM site_pages WHERE path = ?", path)
            if blob:
                catalog.run("INSERT INTO site_pages VALUES (?, ?)", path, blob)
    return is_new or bool(sites and touched.repository.names)


def _page_of(site: Site, text: str) -> Page:
    generator = site.generator
    with suppress(UnparsedError):
        front, body = frontmatter_and_body(text, loose=True)

        def values(*keys: str) -> list[str]:
            if not text.startswith("+++"):
                return front.values(*keys)
            toml = Site(".toml", "", site.name, text[3:].partition("+++")[0])
            return [value for key in keys for value in toml.values(f"^{key}")]

        body = _FENCED.sub("", body)
        # A shortcode that is closed again only wraps text of the page's own.
        closed = set(re.findall(r"\{\{[<%] */ *([\w/-]+)", body))
        body = _SHORTCODE.sub(lambda found: "" if found[1] in closed else found[0], body)
        unmarked = re.finditer(generator.unmarked_headings, body, re.MULTILINE)
        fillers = (text for sign, text in generator.makes_anchors if site.says(sign))
        unseen = {"" for text in fillers if re.search(text, body, re.MULTILINE)}
        is_draft = "".join(values("draft")).lower() == "true" or _TOML_DRAFT.match(text)
        return Page(
            next(iter(values(*generator.renames)), ""),
            next(iter(values(*generator.moves)), ""),
            tuple(values(*generator.aliases)),
            " ".join(values("title")) if site.says(":title|:slug") else "",
            generator.has_drafts and bool(is_draft),
            tuple(sorted(unseen.union(_INCLUDE.findall(body)))),
            tuple("".join(match.groups("")) for match in unmarked),
        )
    return Page()


def _owner(sites: list[Site], path: str) -> Site | None:
    """Return the site whose folder of pages is the nearest above a path."""
    held = [(len(at), site) for site in sites if (at := site.pages_of(path)) is not None]
    ranked = max(held, key=lambda pair: (pair[0], pair[1].name != "Jekyll"), default=None)
    return ranked[1] if ranked else None


class Servers:
    """Gives each page's `Server`. It remembers lookups, so it must not outlive a change."""

    def __init__(self, catalog: Catalog, stored: list[list[str]]) -> None:
        self._sites = [Site(*fields) for fields in stored]
        self._server = cache(partial(Server, catalog))

    def of(self, path: str) -> Server | None:
        """Return the server of the site that shows a note, as a page or inside one."""
        if not path.endswith((".md", ".mdx")):
            return None
        if site := _owner(self._sites, path):
            return None if layout.file_name(path) == site.generator.contents else self._server(site)
        if "/" not in path or path.endswith("README.md"):  # which is read on GitHub as well
            return None
        return next((each for each in map(self._server, self._sites) if each.is_a_part(path)), None)

    def is_beside_pages(self, path: str) -> bool:
        """Whether a note is in a folder of a site's own, so that it is likely written for it."""
        folders = (site.folder for site in self._sites if site.generator.has_own_folder)
        return any(folder in ("", *layout.folders_of(layout.folder_of(path))) for folder in folders)


class Server:
    """Answers for one site as its web server would, or says that it cannot know."""

    def __init__(self, catalog: Catalog, site: Site) -> None:
        self.site, self.generator, self._catalog = site, site.generator, catalog
        self._says = cache(site.says)
        self._is_there = cache(lambda path: repository.kind_of(catalog, path) in ("file", "closed"))
        self.page = cache(self._stored_page)
        self.is_published = cache(self._is_published)

    def _stored_page(self, path: str) -> Page:
        blob = self._catalog.value("SELECT page FROM site_pages WHERE path = ?", path)
        return Page(*marshal.loads(blob)) if blob else Page()

    def _is_page(self, path: str) -> bool:
        in_a_folder = self.site.pages_of(path) is not None and self.site.static_of(path) is None
        return in_a_folder and path.endswith(self.generator.pages)

    def _is_published(self, path: str) -> bool:
        is_out = self.page(path).is_draft or self.site.excludes(path)
        return self._is_page(path) and self.site.lists(path) and not is_out

    def is_read_on_github(self, page: str) -> bool:
        """Whether a link in a page is right as well if it opens on GitHub."""
        folder, _, name = page.rpartition("/")
        is_aside = name == "README.md" and self._is_there(posixpath.join(folder, "index.md"))
        return is_aside or self.generator.is_read_on_github or not self.is_published(page)

    def open(self, link: Link, source: str) -> str | None:
        """Return the file that the site serves for a link."""
        by_address = (
            min(found, key=lambda path: -len(posixpath.commonpath([path, source])))
            for address in self._addresses_sought(link, source)
            if (found := self._at(address))
        )
        for path in (*self._named_by(link, source), *by_address):
            if not self._is_page(path) or self.is_published(path) or not self.is_published(source):
                return path
        return None

    def _named_by(self, link: Link, source: str) -> Iterator[str]:
        """Yield the files that the generator itself finds for a link, and gives an address."""
        generator, is_html = self.generator, link.style == "html"
        by_file = self._says(generator.by_file_if) and not is_html
        for start in self._starts(link, source, generator.from_roots):
            for path in filter(self._is_there, (start + end for end in generator.endings)):
                if generator.bundles and not layout.is_markdown(path):
                    if generator.copies or not is_html:
                        yield path
                elif by_file and self.site.pages_of(path) is not None:
                    yield path

    def _starts(self, link: Link, source: str, from_roots: bool) -> Iterator[str]:
        """Yield the paths that a link spells, from its page and perhaps from the site's roots."""
        path, roots = link.path.removeprefix("@site"), [layout.folder_of(source)]
        if path.startswith("/"):
            roots = []
        if from_roots and not path.startswith("../"):
            roots += self.site.pages_of(source) or "", self.site.folder
        return (posixpath.normpath(posixpath.join(root, path.lstrip("/"))) for root in roots)

    def files_sought(self, link: Link, source: str) -> list[str]:
        """Return the paths at which a file would most likely make a link work."""
        starts = list(self._starts(link, source, link.path.startswith(("/", "@"))))
        for address in self._addresses_sought(link, source):
            starts += self.site.paths_at(address.strip("/"))
        if is_address(link.path):
            ends = ".md", ".mdx", "/index.md", ""
            return [start.removesuffix(".html") + end for start in starts for end in ends]
        return starts

    def _addresses_sought(self, link: Link, source: str) -> list[str]:
        """Return the addresses that a browser may ask for."""
        path = link.path
        if self.generator.md_as_html and link.style != "html" and path.endswith(".md"):
            path = f"{path[:-3]}.html"
        if path.startswith("/"):
            bases = [base for base in self.site.bases if f"{path}/".startswith(base)]
            inside = [path[len(base) - 1 :] or "/" for base in bases]
            return [path, *inside] if self.generator.adds_base else [*inside, path]
        own = [*self._addresses_of(source, self.page(source)._replace(aliases=()))]
        if self.page(source).name or self.page(source).address:
            own += self._addresses_of(source, Page())  # where the files beside it are
        end = "/" * path.endswith("/")
        joined = (posixpath.normpath(posixpath.join(posixpath.dirname(at), path)) for at in own)
        return [address.rstrip("/") + end or "/" for address in joined]

    def _addresses_of(self, path: str, page: Page) -> Iterator[str]:
        """Yield the addresses at which a page is served."""
        generator, pages = self.generator, self.site.pages_of(path) or ""
        *folders, name = posixpath.splitext(path[len(pages) :])[0].split("/")
        is_translated = self._says(generator.rewrites_if)
        for stem in dict.fromkeys([name, _LANGUAGE.sub("", name) if is_translated else name]):
            indexes = generator.indexes.format(folder=re.escape("".join(folders[-1:])))
            is_index = re.fullmatch(indexes, stem)
            folder = "/".join(["", *map(self._spelled, folders)])
            routes = [f"{folder}/" if is_index else f"{folder}/{self._spelled(stem)}"]
            if page.address:
                routes = [f"/{page.address.lstrip('/')}"]
            elif page.name:
                new = posixpath.normpath(posixpath.join(f"{folder}/", page.name))
                new += "/" * (page.name.endswith("/") and new != "/")
                in_place = [*routes, posixpath.join(posixpath.dirname(folder), page.name)]
                routes = [new, self._spelled(new), *(in_place if is_index else ())]
            routes += (posixpath.join(f"{folder}/", alias) for alias in page.aliases)
            for prefix in self.site.prefixes_of(pages):
                for route in (f"/{prefix}" * bool(prefix) + route for route in routes):
                    if route.endswith(("/", ".html")):
                        yield route
                        continue
                    if self._says(generator.as_folder_if):
                        yield f"{route}/"
                    if self._says(generator.as_file_if):
                        yield f"{route}.html"

    def _spelled(self, name: str) -> str:
        name = re.sub(f"^(?:{self.generator.dropped})", "", name)
        if self.generator.spelling == "lower":
            return name.lower().replace(" ", "-")
        return slug_of(name) if self.generator.spelling else name

    @cached_property
    def _served(self) -> dict[str, list[str]]:
        """Map each known address to the files that may stand behind it."""
        served: dict[str, list[str]] = defaultdict(list)
        for path in repository.files(self._catalog):
            if static := self.site.static_of(path):
                served[f"/{path[len(static) :]}"].append(path)
            elif self._is_page(path):
                for address in self._addresses_of(path, self.page(path)):
                    served[address.removesuffix("index.html")].append(path)
            elif self.generator.copies and (pages := self.site.pages_of(path)) is not None:
                *folders, name = path[len(pages) :].split("/")
                for names in (folders, map(self._spelled, folders)):
                    served["/".join(["", *names, name])].append(path)
        return dict(served)

    def _at(self, address: str) -> list[str]:
        folder = re.sub(r"/(?:index(?:\.html)?)?$", "", address)
        forms = address, f"{folder}/", f"{address}.html", f"{folder}/index.html"
        return next((self._served[form] for form in forms if form in self._served), [])

    def may_open_another(self, link: Link, source: str) -> bool:
        """Whether a link may lead to any of a page's translations or versions, or to any page."""
        addresses = self._addresses_sought(link, source) if link.path.startswith("/") else ()
        return (
            self.is_a_part(source) or len({path for at in addresses for path in self._at(at)}) > 1
        )

    def cannot_know(self, link: Link, source: str) -> bool:
        """Whether a link for which no file is served may work all the same."""
        generator, path = self.generator, link.path
        is_route = is_address(path) or (path.startswith("/") and not layout.is_markdown(path))
        makers = generator.generates_if if is_route else generator.generates_files_if
        addresses = self._addresses_sought(link, source)
        routes = [address.removesuffix(".html").rstrip("/") for address in addresses]
        # Among known pages, a missing one is missing. Elsewhere a plugin may be at work.
        is_among_pages = any(posixpath.dirname(route) in self._folders for route in routes)
        is_dated = is_route and generator.dates_posts and bool(_DATED.search(f"{source} {path}"))
        return (
            self.is_a_part(source)
            or (bool(generator.contents) and not {"", "/index"}.isdisjoint(routes))  # chapter one
            or path.removeprefix("@site/").startswith(("@", "~", "$"))  # an alias or a variable
            or ((is_dated or self._says(generator.rewrites_if)) and self._has_name(path))
            or (self._says(makers) and not (is_among_pages and self._folders.isdisjoint(routes)))
            or any(map(_MADE_BY_GENERATORS.search, addresses))
            or any(route.startswith(self._patterned) for route in routes)
            or (is_route and any(route[1:] in self._redirected for route in routes))
            or ((is_route or generator.md_as_html) and self._leaves_the_site(link, source))
        )

    def _leaves_the_site(self, link: Link, source: str) -> bool:
        """Whether a link may lead to another site on the same host."""
        if link.path.startswith("/"):
            is_outside = not f"{link.path}/".startswith(tuple(self.site.bases))
            return bool(self.site.bases) and is_outside and not self.generator.adds_base
        depth = next(self._addresses_of(source, self.page(source)), "").count("/")
        path = next(self._starts(link, source, from_roots=False))
        is_for_github = repository.kind_of(self._catalog, path) is not None
        return link.path.split("/").count("..") >= depth and not is_for_github

    def _has_name(self, link_path: str) -> bool:
        """Whether any page or file has the last name of an address, wherever it may be served."""
        name = _last_name(link_path)
        return letters_of(name) in self._names or bool(repository.with_stem(self._catalog, name))

    @cached_property
    def _names(self) -> set[str]:
        titles = (self.page(path).title for paths in self._served.values() for path in paths)
        return set(map(letters_of, [*map(_last_name, self._served), *titles])) - {""}

    @cached_property
    def _folders(self) -> set[str]:
        """Return the addresses below the root that hold a known one."""
        return {posixpath.dirname(address.rstrip("/")) for address in self._served} - {"/", ""}

    @cached_property
    def _patterned(self) -> tuple[str, ...]:
        """Return the starts of the addresses for which a file such as `[name].md` makes pages."""
        paths = (path for path in repository.files(self._catalog) if "[" in path)
        inside = (p[len(self.site.pages_of(p) or "") :] for p in paths if self._is_page(p))
        return tuple(f"/{path.partition('[')[0]}" for path in inside if "[" in path)

    @cached_property
    def _redirected(self) -> set[str]:
        """Return the addresses that the settings name after they first say `redirect` or `slug`."""
        rest = "".join(re.split(r"(?i)redirect|slug\b", self.site.text, maxsplit=1)[1:])
        words = re.findall(r"[\w./-]+", rest)
        slugs = [text[text.index("/") :] for text in _SLUG_SETTING.findall(self.site.text)]
        words += (prefix + slug for _, prefix in self.site.page_folders for slug in slugs)
        return {re.sub(r"^/|(?:/|\.html|\.md)$", "", word) for word in words}

    def included_in(self, path: str) -> list[str] | None:
        """Return the files whose text a page takes in, at any depth, or None if some is unknown."""
        found = [path]
        for each in found:
            for name in self.page(each).includes:
                if (file := self._included(name, each)) is None:
                    return None
                found += [file] * (file not in found)
        return found[1:]

    def _included(self, name: str, source: str) -> str | None:
        roots = [layout.folder_of(source), self.site.pages_of(source) or ""]
        roots.insert(0 if self.generator.includes_from_top else 2, self.site.folder)
        name = re.sub(r"^@\w*/", "", name)
        paths = (posixpath.normpath(posixpath.join(root, name)) for root in roots)
        return next(filter(self._is_there, paths), None) if name else None

    def is_a_part(self, path: str) -> bool:
        """Whether a file is shown inside other pages, from which its links then start."""
        is_partial = "/_" in f"/{path}" and self._is_page(path) and self.site.excludes(path)
        return is_partial or path in self._parts

    @cached_property
    def _parts(self) -> set[str | None]:
        paths = self._catalog.column("SELECT path FROM site_pages")
        return {self._included(name, path) for path in paths for name in self.page(path).includes}

    def paths_to(self, target: str, source: str, like: Link) -> Iterator[str]:
        """Yield a file's addresses as `source` may write them, in the manner of `like`."""
        own = posixpath.dirname(next(self._addresses_of(source, self.page(source)), "/"))
        base = next((base for base in self.site.bases if like.path.startswith(base)), "/")
        if self.generator.adds_base and like.style != "html" and self._is_page(target):
            base = "/"
        # Settings may give several prefixes, and the link shows which is this folder's.
        prefix = like.path.removeprefix(base).partition("/")[0]
        addresses = (at for at, paths in self._served.items() if target in paths)
        by_ending = sorted(addresses, key=lambda at: at.endswith("/") != like.path.endswith("/"))
        for address in sorted(by_ending, key=lambda at: not at.startswith(f"/{prefix}/")):
            if not like.path.endswith(".html"):
                address = address.removesuffix(".html")
            if like.path.endswith(".md") and self.generator.md_as_html:
                address += "index.md" if address.endswith("/") else ".md"
            relative = posixpath.relpath(address, own) + "/" * address.endswith("/")
            yield base + address[1:] if like.path.startswith("/") else relative


def _last_name(address: str) -> str:
    return layout.file_name(re.sub(r"(?:/index)?(?:\.html|\.mdx?)?/?$", "", address))
