import pytest
import pytest_lsp
from lsprotocol import types
from pygls.protocol import default_converter
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from editor import JOUNCE, Editor, answer

SERVER = ClientServerConfig(
    server_command=[JOUNCE, "lsp", "--stdio"],
    client_factory=lambda: LanguageClient(converter_factory=default_converter),
)


@pytest_lsp.fixture(config=SERVER)
async def client(lsp_client: LanguageClient):
    yield
    server = lsp_client._server
    try:
        if server.returncode is None:
            await answer(lsp_client.shutdown_session())
    finally:
        if server.returncode is None:
            server.kill()


@pytest.fixture
async def unstarted(client, tmp_path):
    """Its folder has a name that a URI must encode."""
    folder = tmp_path / "my scènes #1 🚀"
    folder.mkdir()
    return Editor(client, folder)


@pytest.fixture
async def editor(unstarted):
    await unstarted.begin(client_capabilities("visual-studio-code"))
    return unstarted


@pytest.fixture
async def plain_editor(unstarted):
    """One that has no optional capability."""
    await unstarted.begin(types.ClientCapabilities())
    return unstarted
