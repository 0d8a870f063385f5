import asyncio
import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests import effort, needs
from tests.agents import append
from tests.support import PATIENCE, VAULTD, log_of
from vaultd.agents.instructions import agent_set_up
from vaultd.pipeline.session import open_session

# The client keeps the `sys.stderr` of its import, and one that a test has captured gets closed.
with suppress(ImportError):
    import mcp.client.stdio

FILES = {
    "B.md": "Prefer Riverpod.\n\n## Why\n\nIt is tested. Ask [[Mira]].\n",
    "team/Mira.md": "See [[B#Why]] and [[Gone]].\n",
    "facts/mira.jsonl": log_of({"id": "fix", "type": "solution", "text": "ENOSPC: prune images."}),
}


def everything_in(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


def as_printed(root):
    """The server that the printed client configuration starts."""
    printed = re.search(r"```json\n(.*?)```", agent_set_up(root), re.DOTALL)[1]
    settings = json.loads(printed)["mcpServers"]["vaultd"]
    return pytest.importorskip("mcp").StdioServerParameters(**settings, env=os.environ)


def in_process(root):
    pytest.importorskip("mcp")
    from vaultd.mcp import build_server

    return build_server(open_session(root))


def converse(server, talk, **options):
    async def session():
        async with mcp.Client(server, read_timeout_seconds=60, **options) as client:
            await talk(client)

    asyncio.run(session())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_every_tool_answers_and_writes_nothing(make_vault, mode):
    root = make_vault(FILES)
    before = everything_in(root)

    async def talk(client):
        called = set()

        async def call(tool, **arguments):
            called.add(tool)
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.structured_content or result.content[0].text

        hits = (await call("search", query='ENOSPC "/x" -prune [a:b]', type="solution"))["hits"]
        assert [(h["path"], h["line"], h["fact_id"]) for h in hits] == [
            ("facts/mira.jsonl", 1, "fix")
        ]
        assert "[[B]] line 1" in await call("lookup", question="Riverpod?", budget=200)
        for subject in ("Mira", "team/Mira.md"):
            assert "prune images" in await call("brief", subject=subject)
        assert (await call("backlinks", note="Mira"))["backlinks"][0]["path"] == "B.md"
        for path, total in (("", 1), ("team", 1), ("team/Mira.md", 1), ("Gone", 1), ("B", 0)):
            assert (await call("findings", path=path, severity="error"))["total"] == total
        page = await call("findings", kind="broken-link", offset=1, limit=1)
        assert page == {"total": 1, "counts": {"broken-link": 1}}
        verdict = await call("check_draft", text="Avoid Riverpod.")
        assert [finding["kind"] for finding in verdict["findings"]] == ["negation"]
        verdict = await call("check_draft", text="Short.", path=str(root / "B.md"))
        assert [finding["kind"] for finding in verdict["elsewhere"]] == ["broken-heading"]
        assert "1| Prefer Riverpod." in await call("audit")
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools if tool.annotations.read_only_hint} == called
        assert len(tools) == len(called)

    start = as_printed if mode == "auto" or effort.THOROUGH else in_process
    converse(start(root), talk, mode=mode)
    assert everything_in(root) == before


def test_briefs_are_resources_and_mistakes_are_explained(make_vault):
    root = make_vault(FILES)

    async def talk(client):
        append(root, "李明", {"text": "Likes tea."})
        listed = (await client.list_resources()).resources
        assert [resource.name for resource in listed] == ["mira", "李明"]
        assert "Likes tea" in (await client.read_resource(listed[1].uri)).contents[0].text
        with pytest.raises(sys.modules["mcp"].MCPError, match="is named nobody"):
            await client.read_resource("vaultd://briefs/nobody")
        for tool, arguments, cause in (
            ("brief", {"subject": "mira", "budget": 3}, "too small"),
            ("backlinks", {"note": "Nobody"}, "no file is named Nobody"),
            ("findings", {"kind": "odd"}, "is not one of"),
            ("findings", {"path": "Nowhere"}, "no file or folder"),
            ("findings", {"limit": 10**6}, "limit"),
            ("check_draft", {"text": "Hi.", "path": "../Out.md"}, "inside the vault"),
        ):
            result = await client.call_tool(tool, arguments)
            assert result.is_error
            assert cause in result.content[0].text

    converse(in_process(root), talk)


def test_without_the_extra_there_is_an_install_hint(make_vault):
    without = (
        "import sys; sys.modules['mcp'] = None; import vaultd.cli.main as m; sys.exit(m.main())"
    )
    command = [sys.executable, "-c", without, "mcp", make_vault({})]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL)
    assert done.returncode == 2
    assert 'pipx install --force "/path/to/vaultd[mcp]"' in done.stderr


def test_replies_start_with_counts_and_have_no_empty_fields(make_vault):
    root = make_vault(FILES | {"C.md": "Avoid Riverpod.\n"})

    async def talk(client):
        async def call(tool, **arguments):
            reply = await client.call_tool(tool, arguments)
            text = json.dumps(reply.structured_content, separators=(",", ":"))
            assert not re.search(r':(""|\[\]|null|false)', text)
            return text

        conflicts = await call("findings", kind="conflict")
        assert conflicts.startswith('{"total":1,"counts":{"negation":1},"findings":[{')
        assert (await call("search", query="tested")).startswith('{"count":1,"hits":[{')
        # An argument that the tool does not have is ignored.
        assert await call("backlinks", note="C", compact=True) == '{"total":0,"path":"C.md"}'
        added = await call("check_draft", text="See [[Lost]].", path="B.md", append=True)
        assert added.startswith('{"totals":{"findings":1,"elsewhere":0,"resolved":0},')
        assert json.loads(added)["findings"][0]["line"] == 6
        assert "## Open conflicts" in (await client.call_tool("brief", {})).content[0].text

    converse(in_process(root), talk)


@needs.signals
def test_an_interrupt_ends_it_while_its_input_is_still_open(make_vault):
    pytest.importorskip("mcp")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*VAULTD, "mcp", make_vault({})], **pipes) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(PATIENCE) == -signal.SIGINT
