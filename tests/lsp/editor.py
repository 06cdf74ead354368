"""An editor's side of a session, on top of pytest-lsp's client."""

import asyncio
import os
import re
from pathlib import Path

from lsprotocol import types
from pytest_lsp import LanguageClient

ROOT = Path(__file__).resolve().parents[2]
JOUNCE = os.environ.get("JOUNCE", str(ROOT / "target/debug/jounce"))
# In seconds. It only turns a hang into a failure.
PATIENCE = 60
LINE_END = r"\r\n|\r|\n"


def position_after(text: str) -> types.Position:
    lines = re.split(LINE_END, text)
    return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


def offset(text: str, position: types.Position) -> int:
    start = [0, *(end.end() for end in re.finditer(LINE_END, text))][position.line]
    return start + len(text[start:].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le"))


def marked(text: str, range: types.Range) -> str:
    """The text, with the range in «»."""
    start, end = offset(text, range.start), offset(text, range.end)
    return f"{text[:start]}«{text[start:end]}»{text[end:]}"


async def answer(request):
    return await asyncio.wait_for(request, PATIENCE)


class Buffer:
    """An open file. A `|` in the text that it is given is the cursor."""

    def __init__(self, editor: "Editor", uri: str, text: str):
        self.editor, self.client, self.uri, self.version = editor, editor.client, uri, 0
        self.id = types.TextDocumentIdentifier(uri)
        self._take(text)
        item = types.TextDocumentItem(uri=uri, language_id="jounce", version=self.version, text=self.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def _take(self, text: str):
        before, _, after = text.partition("|")
        self.text, self.cursor, self.version = before + after, position_after(before), self.version + 1

    def change(self, text: str):
        self._take(text)
        document = types.VersionedTextDocumentIdentifier(uri=self.uri, version=self.version)
        changes = [types.TextDocumentContentChangeWholeDocument(self.text)]
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def at(self, range: types.Range) -> str:
        return self.text[offset(self.text, range.start) : offset(self.text, range.end)]

    def edited(self, edit: types.TextEdit) -> str:
        start, end = offset(self.text, edit.range.start), offset(self.text, edit.range.end)
        return self.text[:start] + edit.new_text + self.text[end:]

    async def diagnostics(self) -> list[types.Diagnostic]:
        """Those of the latest text."""
        return await self.editor.told(self.uri, lambda told: told.version == self.version)

    async def hover(self):
        return await answer(self.client.text_document_hover_async(types.HoverParams(self.id, self.cursor)))

    async def completions(self) -> dict[str, types.CompletionItem]:
        params = types.CompletionParams(self.id, self.cursor)
        items = await answer(self.client.text_document_completion_async(params))
        return {item.label: item for item in items}

    async def signature(self):
        params = types.SignatureHelpParams(self.id, self.cursor)
        return await answer(self.client.text_document_signature_help_async(params))

    async def definitions(self) -> list[types.Location]:
        params = types.DefinitionParams(self.id, self.cursor)
        return list(await answer(self.client.text_document_definition_async(params)))

    async def symbols(self):
        params = types.DocumentSymbolParams(self.id)
        return await answer(self.client.text_document_document_symbol_async(params))

    async def formatting(self):
        options = types.FormattingOptions(tab_size=8, insert_spaces=False)
        params = types.DocumentFormattingParams(self.id, options)
        return await answer(self.client.text_document_formatting_async(params))


class Editor:
    def __init__(self, client: LanguageClient, folder: Path):
        self.client, self.folder = client, folder
        self.published: list[types.PublishDiagnosticsParams] = []
        self.registrations: list[types.Registration] = []
        self._news = asyncio.Event()

        @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(params):
            self.published.append(params)
            self._news.set()

        @client.feature(types.CLIENT_REGISTER_CAPABILITY)
        def register(params):
            self.registrations.extend(params.registrations)

    async def begin(self, capabilities: types.ClientCapabilities):
        return await answer(self.client.initialize_session(types.InitializeParams(capabilities)))

    def uri(self, name: str) -> str:
        return (self.folder / name).as_uri()

    def save(self, name: str, text: str) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path.as_uri()

    def open(self, text: str, name: str = "main.jnc") -> Buffer:
        return Buffer(self, self.uri(name), text)

    async def told(self, uri: str, is_awaited) -> list[types.Diagnostic]:
        """Waits until the latest diagnostics of a file pass a test."""
        while True:
            latest = [told for told in self.published if told.uri == uri][-1:]
            if latest and is_awaited(latest[0]):
                return list(latest[0].diagnostics)
            self._news.clear()
            await answer(self._news.wait())
