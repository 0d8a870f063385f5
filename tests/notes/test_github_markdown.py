import pytest

from vaultd.notes.github_markdown import slugs_on_github
from vaultd.notes.parse import parse_note


def parsed(text, path="a.md"):
    return parse_note(path, text.encode(), github=True)


@pytest.mark.parametrize(
    ("text", "anchors"),
    [
        ("## Rate limits (API)", ["rate-limits-api"]),
        ("# Q&amp;A: `a_b` & _more_", ["qa-a_b--more"]),
        ("# 🚀 Start\n# ⚠️ Mind", ["-start", "\ufe0f-mind"]),
        ("# Привет, мир\n# 安装（一）\n# हिन्दी", ["привет-мир", "安装一", "हिन्दी"]),
        ("# A\n# A\n# A 1\n# A", ["a", "a-1", "a-1-1", "a-2"]),
        ("# ![logo](a.png) [Shop](b.md) [v1][tag]\n\n[tag]: https://x.org", ["-shop-v1"]),
        ("Under\n===\n\n> ## Quoted\n\n- ## Listed", ["under", "quoted", "listed"]),
        ('<h2 align="center">The <b>end</b></h2>', ["the-end"]),
        ("<a name=one></a>\n\nText <span ID='Two'>here</span>", ["one", "two"]),
        ("# Titel {#title}", ["titel-title", "title"]),
        ('`<a id="a">` <!-- <a id="b"> -->\n\n```\n# c\n<a id="d">\n```', []),
    ],
)
def test_anchors(text, anchors):
    assert slugs_on_github(parsed(text).anchors) == anchors


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("[a][Up  Date]\n\n[up date]: <b c.md#d> 'Title'", [(3, "b c.md", "d")]),
        (
            "[a][] ![b]\n\n> [a]: one.md\n> [b]: two.png\n\n[a]: no.md",
            [(3, "one.md", ""), (4, "two.png", "")],
        ),
        ("`[a]`\n\n[a]: unused.md\n[//]: # (a comment)", []),
        ("[a]\n[a]: continues-the-paragraph.md", []),
        ("[a]\n\n[a]: two words", []),
        ("[a] [b](//example.org/c) [[1]](https://example.org)\n\n[a]: https://example.org", []),
        (
            '<p>\n<img alt=a\n  SRC="a b.png"> <a href=c.md#d>',
            [(3, "a b.png", ""), (3, "c.md", "d")],
        ),
        (
            '`<a href="a">` <!-- <img src="b"> --> <a data-href="c" href="{{ d }}"> <img src={e}>',
            [],
        ),
        ('<a href="#code-mira" title="Code">💻</a> <a href="#top">', [(1, "", "top")]),
        ("[[toc]]\n\nSee [[toc]]", [(3, "toc", "")]),
        (
            '!!! note\n    === "A"\n\n        [a](b.md)\n\n            [c](code.md)',
            [(4, "b.md", "")],
        ),
        ("{% highlight c %}\n\nf[a](b)\n{% endhighlight %}\n[c](d.md)", [(5, "d.md", "")]),
        ("{{< highlight c >}}f[a](b){{< /highlight >}}\n[c](d.md)", [(2, "d.md", "")]),
        ("[[Plan]](draft)", [(1, "Plan", "")]),
        ("![a](b%26c.png?raw=true) [d](Why?.md)", [(1, "b&c.png", ""), (1, "Why?.md", "")]),
    ],
)
def test_links(text, links):
    assert [(link.line, link.path, link.fragment) for link in parsed(text).links] == links


def test_mdx_has_no_indented_code_and_no_html_blocks():
    text = (
        "<Tab>\n    [a](b.md)\n\n    ```\n    [c](d)\n    ```\n</Tab>\n{/* [e](f) */}\n\n    [g](h)"
    )
    assert [link.path for link in parsed(text, "a.mdx").links] == ["b.md", "h"]


@pytest.mark.parametrize("path", ["style.mdc", ".claude/agents/style.md"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_an_agents_frontmatter_need_not_be_yaml(path, end):
    text = "---\ndescription: Use: early returns\nglobs: *.ts\ntags:\n  - a\n  - b\n---\nText.\n"
    note = parsed(text.replace("\n", end), path)
    assert (note.problems, note.summary, note.tags) == ((), "Use: early returns", ("a", "b"))
    assert note.properties["globs"] == (3, ("*.ts",))
    assert [problem.kind for problem in parsed(text).problems] == ["bad-frontmatter"]


COMMENTS = [
    ("{/*", "*/}"),
    ("{ /*", "*/ }"),
    ("{::comment}", "{:/comment}"),
    ("{::comment}", "{:/}"),
    ("{% comment %}", "{% endcomment %}"),
    ("{%- comment -%}", "{%- endcomment -%}"),
    ("{% #", "%}"),
    ("{{< comment >}}", "{{< /comment >}}"),
]


@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
@pytest.mark.parametrize(("opening", "closing"), COMMENTS)
@pytest.mark.parametrize(
    "shape",
    [
        "[a](one) OPEN [b](hidden) CLOSE [c](two)",
        "OPEN [b](hidden) CLOSE [a](one) OPEN <img src='hidden'> CLOSE [c](two)",
        "- [a](one) OPEN\n\n# hidden\n\n- `src/hidden.py` ![b](hidden)\n\nCLOSE [c](two)",
        "[a](one)\n\nOPEN\n\n```\nhidden\n```\n[b](hidden)\n\n    CLOSE\n\n[c](two)",
        "| [a](one) | OPEN [b](hidden) CLOSE [c](two) |\n|-|-|",
        "> [a](one) OPEN see [b][hidden]\n> CLOSE [c](two)\n\n[Hidden]: unused",
        "`OPEN` [a](one) `CLOSE`\n\n```\nOPEN\n```\n[c](two) CLOSE",
        "\\OPEN [a](one) CLOSE OPEN [c](two)",
    ],
)
def test_a_comment_of_a_site_hides_what_is_inside_it_and_no_more(name, opening, closing, shape):
    text = shape.replace("OPEN", opening).replace("CLOSE", closing)
    note = parse_note(name, text.encode(), github=True)
    assert [link.path for link in note.links] == ["one", "two"]
    lines = text.split("\n")
    assert all(lines[link.line - 1].startswith(link.raw, link.column) for link in note.links)
    assert "hidden" not in repr((note.passages, note.anchors))


def test_obsidian_knows_no_comments_of_sites():
    assert [link.path for link in parse_note("a.md", b"{/* [[a]] */}").links] == ["a"]
