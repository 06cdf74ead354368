import subprocess

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import client_capabilities

from editor import JOUNCE, PATIENCE, answer


async def error_code(client, method: str, params=None) -> int:
    with pytest.raises(JsonRpcException) as raised:
        await answer(client.protocol.send_request_async(method, params))
    return raised.value.code


@pytest.mark.parametrize("name", ["visual-studio-code", "neovim@0.6", "neovim", "emacs"])
async def test_the_capabilities_of_real_editors(unstarted, name):
    assert (await unstarted.begin(client_capabilities(name))).server_info.name == "jounce"
    buffer = unstarted.open("(def gap 1) (force ga|p")
    for request in [buffer.hover, buffer.completions, buffer.signature, buffer.symbols, buffer.diagnostics]:
        assert await request()


async def test_a_session_from_start_to_end(unstarted):
    client = unstarted.client
    client.capabilities = types.ClientCapabilities()
    assert await error_code(client, "shutdown") == types.ErrorCodes.ServerNotInitialized
    await unstarted.begin(types.ClientCapabilities())
    assert await error_code(client, "no/suchMethod") == types.ErrorCodes.MethodNotFound
    assert await answer(client.shutdown_async(None)) is None
    assert await error_code(client, "no/suchMethod") == types.ErrorCodes.InvalidRequest
    client.exit(None)
    assert await answer(client._server.wait()) == 0


async def test_exit_without_shutdown(plain_editor):
    plain_editor.client.exit(None)
    assert await answer(plain_editor.client._server.wait()) == 1


async def test_malformed_params_end_nothing(plain_editor):
    client = plain_editor.client
    no_uri = types.TextDocumentIdentifier("not a URI")
    params = types.HoverParams(no_uri, types.Position(0, 0))
    assert await error_code(client, "textDocument/hover", params) == types.ErrorCodes.InvalidParams
    client.text_document_did_close(types.DidCloseTextDocumentParams(no_uri))
    client.protocol.notify("$/noSuchNotification", {})
    assert await plain_editor.open("(for|ce").hover()


async def test_a_closed_file_has_no_answers(editor):
    buffer = editor.open("(for|ce)")
    buffer.close()
    assert await buffer.hover() is None


@pytest.mark.parametrize(("text", "complaint"), [("", ""), ("hello\n", "is for an editor to start")])
def test_input_that_is_not_a_session(text, complaint):
    ended = subprocess.run([JOUNCE, "lsp"], input=text, capture_output=True, text=True, timeout=PATIENCE)
    assert (ended.returncode, ended.stdout) == (1, "")
    assert complaint in ended.stderr
