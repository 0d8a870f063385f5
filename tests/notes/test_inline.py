"""Where links count, and what they point at."""

import pytest

from vaultd.notes.parse import parse_note


def links(text):
    return parse_note("Note.md", text.encode()).links


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("[[A]](B) [[_C_]]", ["A", "_C_"]),
        ("[[A]]] [[x [[B]]", ["A", "B"]),
        ("[[A|x#y]] [[B\\]] [[|x]] [[#]] [[ ]]", ["A", "B"]),
        ("a | b\n--|--\n[[A|x]] | [[B\\|y]]\n[[C]]", ["B", "C"]),
        ("| [[A|x]] | not a table |", ["A"]),
        ("> | a |\n> |:-:|\n> | [[A|x]] [[B]] |", ["B"]),
        ("| a | b |\n|-|-|\n| `x | [[A]] ` |", ["A"]),
        ("""[a](A "t") [b](B 't') [c](C (t)) [d]( D ) [e](E "t) [f]()""", ["A", "B", "C", "D"]),
        ("[two\nlines](A)", ["A"]),
        ("[a [b](B) c](A) [a [b](https://b) c](A)", ["B"]),
        ("[see [[A]]](B)", ["B", "A"]),
        ("[a](./x:y) [b](../x:y) [c](x:y) [d](C:\\x)", ["./x:y", "../x:y"]),
        ("[a](a%23b%26c%2Fd%40%20e) [b](R&amp;D)", ["a%23b%26c%2Fd%40 e", "R&D"]),
        ("![a](50%.png) ![b](%FF%20.png) [c](%FF.md)", ["50%.png", "%FF%20.png"]),
        ("![a](<% tp.cover %>)", ["<% tp.cover %>"]),
        ("[text][label] [label]\n\n[label]: A.md", []),
        ("<b>[[A]]</b> <i title='[[B]]' x=\"[c](C)\">y</i> <https://x/[[D]]>", ["A"]),
        ("<span>\n[[A]]\n\n[[B]]\n<span>\n[[C]]", ["B", "C"]),
        ("a <!-- [[A]]\n[[B]] --> [[C]] <!-- [[D]]", ["C", "D"]),
        ("$[[A]]$ $x [[B]] y$ $$ [[C]] $$", []),
        ("$ [[A]]$", ["A"]),
        ("$[[A]] $", ["A"]),
        ("$x [[A]] y$5", ["A"]),
        ("\\$x [[A]] y$", ["A"]),
        ("[[a$b]] [[C]] [[d$e]]", ["a$b", "C", "d$e"]),
        ("$5 for [[US$ rates]]", ["US$ rates"]),
        ("> $$\n> [[A]]\n\n[[B]]\n$$\n\n[[C]]\n$$ ^sum\n[[D]]", ["B", "D"]),
        ("` [[A]] `` [[B]]", ["A", "B"]),
        ("\\`[[A]]` \\\\[[B]]", ["A", "B"]),
        ("`a\n[[A]]` b\n\n`c\n\n[[B]]`", ["B"]),
        ("- ```\n  [[A]]\n- [[B]]\n  ```\n\n[[C]]", ["B", "C"]),
        ("- ```\n[[A]]\n  ```\n[[B]]", ["B"]),
        ("```\n[[A]]\n``` no\n    ```\n[[B]]\n````\n[[C]]", ["C"]),
        ("[^1]: note\n\n    [[A]]", ["A"]),
        ("1. a\n\n\t   [[A]]\n\n\t\t[[B]]", ["A"]),
        (">\t[[A]]", ["A"]),
    ],
)
def test_paths(text, paths):
    assert [link.path for link in links(text)] == paths


def test_a_link_knows_its_place():
    _, link = links("[[A]]\n> - x\n> \t- see ![[B #h#i|10]] \n")
    assert link[:6] == (3, 9, "![[B #h#i|10]]", "B", "h#i", "wiki")
    assert link.context == "> \t- see ![[B #h#i|10]]"


def test_a_long_line_is_clipped_around_the_link():
    (link,) = links("x" * 5000 + " [[A]] " + "y" * 5000)
    assert link.context == "…" + "x" * 116 + " [[A]] " + "y" * 117 + "…"


@pytest.mark.parametrize(
    ("text", "commented"),
    [
        ("[[A]] %%[[B]]%% [[C]]", "B"),
        ("%%\n\n- [[A]]\n\n%% [[B]]", "A"),
        ("[[A]] %% [[B]]\n\n[[C]] %% [[D]]", "BC"),
        ("%%\n[[A]]\n\n[[B]]", "AB"),
        ("100%% [[A]]\n\n[[B]] %%[[C]]%%", "C"),
        ("`%%` [[A]] `%%`\n\n```\n%%\n```\n[[B]]", ""),
        ("%%\n<div>\n%%\n\n[[A]]", ""),
        ("|a|b|\n|-|-|\n| %% [[A]] | [[B]] %% [[C]] |", "AB"),
    ],
)
def test_comments(text, commented):
    assert "".join(link.path for link in links(text) if link.commented) == commented
