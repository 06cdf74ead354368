from lsprotocol.types import SymbolKind

SCRIPT = """"🚀" (def 𝒳 1) (param push 4N) (do (var laps 0))
(defn build [] (var local 1) (body "🎱" (ball 1)))
(test "rolls" (expect
(defn unfinished"""


async def test_nested(editor):
    buffer = editor.open(SCRIPT)
    symbols = await buffer.symbols()
    assert [(symbol.name, symbol.kind) for symbol in symbols] == [
        ("𝒳", SymbolKind.Constant),
        ("push", SymbolKind.Property),
        ("laps", SymbolKind.Variable),
        ("build", SymbolKind.Function),
        ('"rolls"', SymbolKind.Method),
        ("unfinished", SymbolKind.Function),
    ]
    assert all(buffer.at(symbol.selection_range) == symbol.name for symbol in symbols)
    assert [buffer.at(child.range) for child in symbols[3].children] == ['(body "🎱" (ball 1))']


async def test_flat_for_a_plain_editor(plain_editor):
    buffer = plain_editor.open(SCRIPT)
    symbols = await buffer.symbols()
    assert buffer.at(symbols[0].location.range) == "(def 𝒳 1)"
    assert [(symbol.name, symbol.container_name) for symbol in symbols[3:5]] == [
        ("build", None),
        ('"🎱"', "build"),
    ]
