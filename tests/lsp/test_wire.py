"""The base protocol, byte by byte: what no well-behaved client can be made to send."""

import json
import subprocess

import pytest

from editor import JOUNCE, PATIENCE

FILE = {"textDocument": {"uri": "untitled:a"}}
FORMAT = {**FILE, "options": {"tabSize": 2, "insertSpaces": True}}
HOVER = {**FILE, "position": {"line": 0, "character": 3}}


def framed(content: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%b" % (len(content), content)


def message(method: str, params=None, **id) -> bytes:
    return framed(json.dumps({"jsonrpc": "2.0", "method": method, "params": params or {}, **id}).encode())


def opening(text: str) -> bytes:
    item = {**FILE["textDocument"], "languageId": "jounce", "version": 1, "text": text}
    return message("textDocument/didOpen", {"textDocument": item})


def serve(input: bytes) -> subprocess.CompletedProcess:
    return subprocess.run([JOUNCE, "lsp"], input=input, capture_output=True, timeout=PATIENCE)


def responses(*sent: bytes) -> list[dict]:
    """Those between the answers to `initialize` and to `shutdown`, in a session that must end well."""
    start, end = message("initialize", {"capabilities": {}}, id="start"), message("shutdown", id="end")
    ended = serve(b"".join([start, *sent, end, message("exit")]))
    assert ended.returncode == 0
    received, rest = [], ended.stdout
    while rest:
        header, rest = rest.split(b"\r\n\r\n", 1)
        length = int(header.removeprefix(b"Content-Length: "))
        received.append(json.loads(rest[:length]))
        rest = rest[length:]
    assert all(each["jsonrpc"] == "2.0" for each in received)
    return [each for each in received if "method" not in each][1:-1]


@pytest.mark.parametrize(
    ("content", "id", "code"),
    [
        (b"", None, -32700),
        (b'{"id": 1, "method"', None, -32700),
        (b'{"method": "\xff"}', None, -32700),
        (b'{"method": "\\ud83d"}', None, -32700),
        (b"[" * 10_000, None, -32700),
        (b'["exit"]', None, -32600),
        (b"{}", None, -32600),
        (b'{"id": 7}', 7, -32600),
        (b'{"id": "a", "method": 1}', "a", -32600),
        (b'{"id": 1.5, "method": "shutdown"}', 1.5, -32600),
        (b'{"id": [], "method": "shutdown"}', None, -32600),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unreadable_message_is_answered_and_the_session_goes_on(content, id, code):
    refusal, hover = responses(
        opening("(force)"), framed(content), message("textDocument/hover", HOVER, id=2)
    )
    assert (refusal["id"], refusal["error"]["code"]) == (id, code)
    assert "result" not in refusal
    assert "force" in hover["result"]["contents"]["value"]


def test_an_error_is_not_answered_with_another():
    assert (
        responses(framed(b'{"jsonrpc": "2.0", "id": null, "error": {"code": -32700, "message": ""}}')) == []
    )


@pytest.mark.parametrize(
    "lost", [framed(b"{"), message("textDocument/didChange", FILE)], ids=["json", "params"]
)
def test_formatting_waits_for_a_new_text_once_a_change_may_have_been_lost(lost):
    format = message("textDocument/formatting", FORMAT, id=1)
    *_, doubtful, sure = responses(opening("( seq )"), lost, format, opening("( par )"), format)
    assert doubtful["result"] is None
    assert [edit["newText"] for edit in sure["result"]] == ["(par)\n"]


def test_a_request_that_is_cancelled_before_its_turn():
    slow = opening("(defmacro m [] (loop [] (recur))) (m)")
    hovers = [message("textDocument/hover", HOVER, id=id) for id in [1, 2, "2"]]
    answers = responses(slow, *hovers, message("$/cancelRequest", {"id": 2}))
    codes = [(each["id"], each.get("error", {}).get("code")) for each in answers]
    assert codes == [(1, None), (2, -32800), ("2", None)]


def test_a_header_is_read_as_in_http():
    fields = b"Content-Type: application/vscode-jsonrpc; charset=utf8\r\ncontent-length:"
    [answer] = responses(message("$/unknown", id=1).replace(b"Content-Length: ", fields))
    assert answer["error"]["code"] == -32601


@pytest.mark.parametrize(
    ("input", "complaint"),
    [
        (b"Content-Type: a\r\n\r\n{}", b"gives no length"),
        (b"Content-Length: -1\r\n\r\n{}", b"gives no length"),
        (b"Content-Length: 999999999999999\r\n\r\n{}", b"ends inside a message"),
    ],
)
def test_a_wrong_header_ends_the_session(input, complaint):
    ended = serve(input)
    assert (ended.returncode, ended.stdout) == (1, b"")
    assert complaint in ended.stderr
