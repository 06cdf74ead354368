import sys

import pytest
from lsprotocol import types

from editor import ROOT, Buffer, marked


@pytest.mark.parametrize("start", ["", "\ufeff", "; 🚀\r\n", "\ufeff; 🚀\r", "; \u2028\n"])
async def test_an_error_has_its_place_and_hint(editor, start):
    buffer = editor.open(start + '(println "🚀𝒳" (sped))')
    [error] = await buffer.diagnostics()
    assert buffer.at(error.range) == "sped"
    assert error.severity == types.DiagnosticSeverity.Error
    assert error.message == "`sped` is not defined\nhelp: did you mean `speed`?"


async def test_they_follow_the_typing_and_go_on_closing(editor):
    buffer = editor.open("(seq (wait 90deg))")
    assert [buffer.at(error.range) for error in await buffer.diagnostics()] == ["90deg"]
    buffer.change("(seq (wait 1s))")
    assert await buffer.diagnostics() == []
    buffer.change("(servo 90)")
    assert [found.severity for found in await buffer.diagnostics()] == [types.DiagnosticSeverity.Warning]
    buffer.close()
    await editor.told(buffer.uri, lambda told: not told.diagnostics)


async def test_a_half_typed_file_has_only_its_syntax_errors(editor):
    buffer = editor.open('(println "🚀") (force\n(sped)')
    [error] = await buffer.diagnostics()
    assert marked(buffer.text, error.range) == '(println "🚀") «(»force\n(sped)'
    [related] = error.related_information
    assert marked(buffer.text, related.location.range) == '(println "🚀") (force\n«(»sped)'
    buffer.change('(println "🚀" "Ba')
    assert '"Ba' in [buffer.at(error.range) for error in await buffer.diagnostics()]


async def test_related_places_go_in_the_message_for_a_plain_editor(plain_editor):
    [error] = await plain_editor.open("{:a 1\n :a 2}").diagnostics()
    assert error.related_information is None
    assert error.message.endswith("main.jnc:1:2: first here")


async def test_an_error_in_a_used_file_shows_there_and_at_the_use(editor):
    text = '(println "🚀" (sped))'
    inner = editor.save("lib/é.jnc", "\ufeff" + text)
    editor.save("lib/outer.jnc", '(use "é.jnc")')
    buffer = editor.open('(use "lib/outer.jnc")')
    [at_use] = await buffer.diagnostics()
    assert buffer.at(at_use.range) == buffer.text
    assert at_use.related_information[0].location.uri == inner
    [error] = await editor.told(inner, lambda told: told.diagnostics)
    assert marked(text, error.range) == '(println "🚀" («sped»))'
    buffer.close()
    await editor.told(inner, lambda told: not told.diagnostics)


async def test_an_unsaved_buffer_takes_the_place_of_its_file(editor):
    editor.save("lib.jnc", "(def saved 1)")
    main = editor.open('(use "./sub/../lib.jnc") (println saved typed)')

    async def await_missing(*names):
        await editor.told(main.uri, lambda told: tuple(main.at(e.range) for e in told.diagnostics) == names)

    await await_missing("typed")
    lib = Buffer(editor, editor.uri("lib.jnc").replace("lib.jnc", "%6cib.jnc"), "(def typed 1)")
    await await_missing("saved")
    lib.change("(def typed 1) (def saved 1)")
    await await_missing()
    lib.close()
    await await_missing("typed")


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
@pytest.mark.parametrize(
    ("used", "opened"),
    [("link.jnc", "lib/a.jnc"), ("lib/a.jnc", "link.jnc"), ("linked/new.jnc", "lib/new.jnc")],
)
async def test_an_unsaved_buffer_is_reached_through_a_symbolic_link(editor, used, opened):
    editor.save("lib/a.jnc", "")
    (editor.folder / "link.jnc").symlink_to("lib/a.jnc")
    (editor.folder / "linked").symlink_to("lib")
    main = editor.open(f'(use "{used}") (println typ|ed)')
    assert await main.diagnostics()
    lib = editor.open("(def typed 1)", opened)
    await editor.told(main.uri, lambda told: not told.diagnostics)
    assert [place.uri for place in await main.definitions()] == [lib.uri]
    lib.close()
    await editor.told(main.uri, lambda told: told.diagnostics)


async def test_a_file_that_is_closed_and_opened_at_once_is_told_of_again(editor):
    buffer = editor.open("(sped)")
    await buffer.diagnostics()
    editor.published.clear()
    buffer.close()
    assert len(await editor.open("(sped)").diagnostics()) == 1


async def test_an_error_in_an_open_used_file_shows_once(editor):
    lib, main = editor.open("(sped)", "lib.jnc"), editor.open('(use "lib.jnc")')
    await main.diagnostics()
    assert len(await lib.diagnostics()) == 1


async def test_a_used_file_that_appears_on_disk_is_noticed(editor):
    buffer = editor.open('(use "lib.jnc")')
    [error] = await buffer.diagnostics()
    assert "there is no such file" in error.message
    assert [each.method for each in editor.registrations] == [types.WORKSPACE_DID_CHANGE_WATCHED_FILES]
    event = types.FileEvent(editor.save("lib.jnc", ""), types.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await editor.told(buffer.uri, lambda told: not told.diagnostics)


async def test_files_that_use_each_other(editor):
    other = editor.save("other.jnc", '(use "main.jnc")')
    assert len(await editor.open('(use "other.jnc")').diagnostics()) == 1
    [error] = await editor.told(other, lambda told: told.diagnostics)
    assert "these files use each other" in error.message


async def test_an_untitled_buffer(editor):
    buffer = Buffer(editor, "untitled:Untitled-1", "(def gap 1) (sped ga|p)")
    assert [buffer.at(error.range) for error in await buffer.diagnostics()] == ["sped"]
    assert [place.uri for place in await buffer.definitions()] == ["untitled:Untitled-1"]


async def test_the_examples_are_within_the_limits(editor):
    paths = sorted((ROOT / "examples").glob("*.jnc"))
    assert paths
    for buffer in [Buffer(editor, path.as_uri(), path.read_text("utf-8")) for path in paths]:
        assert await buffer.diagnostics() == [], buffer.uri


async def test_saving_reads_used_files_again(plain_editor):
    plain_editor.save("lib.jnc", "(def old 1)")
    buffer = plain_editor.open('(use "lib.jnc") (println fresh)')
    assert len(await buffer.diagnostics()) == 1
    plain_editor.save("lib.jnc", "(def fresh 1)")
    plain_editor.client.text_document_did_save(types.DidSaveTextDocumentParams(buffer.id))
    await plain_editor.told(buffer.uri, lambda told: not told.diagnostics)


async def test_a_uri_with_bare_brackets_and_accents(editor):
    assert await Buffer(editor, f"file://{editor.folder}/é [1].jnc", "(for|ce").hover()
