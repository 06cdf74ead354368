import pytest


def active(help) -> str | None:
    signature = help.signatures[help.active_signature]
    if not signature.parameters:
        return None
    start, end = signature.parameters[help.active_parameter].label
    return signature.label.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")


@pytest.mark.parametrize(
    ("text", "word", "parameter"),
    [
        ("(forc|e", "force", None),
        ("(force |", "force", "v"),
        ('(force "🎱|', "force", "b?"),
        ('(force "🎱" |', "force", "v"),
        ("(force [0 |", "force", "v"),
        ("(force 1N :dir |)", "force", ":dir"),
        ("(force :dir [0 1 0] |)", "force", "v"),
        ("(force (speed) |\n(println)", "force", "v"),
        ("(force 1N |", "force", None),
        ("(force (sqr|", "force", "v"),
        ("(during 1s (println) (println)\n  |", "during", "forms…"),
        ('(body "B" (ball 1) :mass |', "body", "options…"),
        ("(range 1| 10)", "range", "start?"),
        ("(range 1|)", "range", "end"),
        ("(on :contact [e|]", "on", "[e]?"),
        ("(tween v 1 1s :ease |", "tween", ":ease e?"),
        ("(defn f [𝒳 y & more]) (f 1 |", "f", "y"),
        ("(defn f [𝒳 y & more]) (f 1 2 3 |", "f", "& more"),
        ("(defn f ([a]) ([b c])) (f 1 |", "f", "c"),
    ],
)
async def test_the_active_parameter(editor, text, word, parameter):
    help = await editor.open('"🚀" ' + text).signature()
    assert help.signatures[help.active_signature].label.startswith(f"({word} ")
    assert active(help) == parameter


async def test_a_plain_editor_gets_parameters_as_text_and_with_units(plain_editor):
    help = await plain_editor.open("(during |").signature()
    parameter = help.signatures[0].parameters[help.active_parameter]
    assert (parameter.label, parameter.documentation) == ("t", "a time (s)")


@pytest.mark.parametrize("text", ["(force 1N)|", "|(force 1N)", "(sped |", "[1 |"])
async def test_outside_any_call(editor, text):
    assert await editor.open(text).signature() is None
