import json

import pytest

from tests.support import found, report, write
from vaultd import Vault

FILE = "img/Sea otter (1).png"
USES = {
    "embed": {"A.md": "![[Sea otter (1).png|200]]"},
    "markdown": {"A.md": "![](img/Sea%20otter%20(1).png)"},
    "comment": {"A.md": "%% ![[Sea otter (1).png]] %%"},
    "linked property": {"A.md": '---\ncover: "[[Sea otter (1).png]]"\n---\n'},
    "plain property": {"A.md": "---\nbanner: img/Sea otter (1).png\n---\n"},
    "html block": {"A.md": '<div>\n<img width=2 src="img/Sea%20otter%20(1).png">\n</div>'},
    "inline html": {"A.md": "An <img src='sea otter (1).PNG'> here."},
    "reference": {"A.md": "![x][1]\n\n[1]: <img/Sea otter (1).png>"},
    "plugin": {"A.md": "```leaflet\nimage: [[Sea otter (1).png]]\n```"},
    "canvas": {"A.canvas": json.dumps({"nodes": [{"type": "file", "file": FILE}]})},
    "ignored": {"vaultd.yaml": "ignore: img/"},
    "github": {"vaultd.yaml": "links: {dialect: github}"},
}


@pytest.mark.parametrize("way", USES)
def test_a_used_attachment_is_not_listed(make_vault, way):
    assert found(make_vault({FILE: "x", **USES[way]}), "unused-attachment") == []


def test_it_is_listed_for_as_long_as_nothing_names_it(make_vault):
    root = make_vault({FILE: "x", "run.py": "", "A.md": "<img src='otter (1).png'>"})
    Vault(root).reindex()
    assert found(root, "unused-attachment") == [(FILE, 1, "unused-attachment")]
    assert f"- [{FILE}](obsidian://open?file=img%2FSea" in report(root, "health.minor")
    for text in (USES["inline html"]["A.md"], USES["embed"]["A.md"]):
        write(root / "A.md", text)
        assert found(root, "unused-attachment") == []
        write(root / "A.md", "")
        assert len(found(root, "unused-attachment")) == 1
    (root / FILE).unlink()
    assert found(root, "unused-attachment") == []
