import pytest
from lsprotocol import types


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
async def test_formatting_keeps_the_mark_and_the_line_ends(editor, start, end):
    buffer = editor.open(f'{start}( seq{end}(println "🚀" ) )')
    [edit] = await buffer.formatting()
    assert buffer.edited(edit) == f'{start}(seq{end}  (println "🚀")){end}'
    buffer.change(buffer.edited(edit))
    assert list(await buffer.formatting()) == []


@pytest.mark.parametrize("text", ['( seq\n(println "🚀"', '( println "🚀 )'])
async def test_a_half_typed_file_is_left_alone(editor, text):
    assert await editor.open(text).formatting() is None


async def test_a_text_that_may_be_out_of_date_is_left_alone(editor):
    buffer = editor.open("( seq )")
    part = types.TextDocumentContentChangePartial(types.Range(buffer.cursor, buffer.cursor), "( seq )")
    document = types.VersionedTextDocumentIdentifier(uri=buffer.uri, version=2)
    editor.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [part]))
    assert await buffer.formatting() is None
