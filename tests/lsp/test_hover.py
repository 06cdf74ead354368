import math
import subprocess

import pytest
from lsprotocol import types

from editor import JOUNCE


@pytest.mark.parametrize(
    ("text", "word", "phrases"),
    [
        ("(for|ce", "force", ["`(force b? v", "action", "a force (N)", "```clojure"]),
        ("(force 1N :d|ir", ":dir", ["option of `force`"]),
        ('(body "B" (ball 1) :mass| "', ":mass", ["a mass (kg)"]),
        ("(chain :radius| ", ":radius", ["a length (m)"]),
        ("(wait |9ms", "9ms", ["`0.009s`", "a time"]),
        ("(motor 30r|pm", "30rpm", [f"`{math.pi}rad/s`", "an angular speed"]),
        ('(defn lift "Goes up." [by] by) (li|ft', "lift", ["(lift by)", "function", "Goes up."]),
        ('(def 𝒳 "The gap." (+ 1m 20cm)) (+ 𝒳|', "𝒳", ["constant: a length (m)", "The gap."]),
        ('(param push 4N :doc "Thrust") [pu|sh', "push", ["parameter: a force (N)", "Thrust"]),
        ("(let [speed 1] (+ spe|ed", "speed", ["local, bound by `let`"]),
        ('(def height (hei|ght "Ball"))', "height", ["sensor"]),
        ('\n(body "🎱" (ball 1)) (bind "|🎱"', '"🎱"', ["made by `body`, in line 2 of `main.jnc`"]),
    ],
)
async def test_hover(editor, text, word, phrases):
    buffer = editor.open('(println "🚀🚀") ' + text)
    hover = await buffer.hover()
    assert hover.contents.kind == types.MarkupKind.Markdown
    assert buffer.at(hover.range) == word
    for phrase in phrases:
        assert phrase in hover.contents.value


@pytest.mark.parametrize("text", ["|", "; for|ce", "(sp|ed)", '"for|ce"', "(force 1N  | )", "(force :no|pe"])
async def test_nothing_to_say(editor, text):
    assert await editor.open(text).hover() is None


async def test_a_plain_editor_gets_what_doc_prints(plain_editor):
    hover = await plain_editor.open("(hin|ge").hover()
    assert hover.contents.kind == types.MarkupKind.PlainText
    assert hover.contents.value == subprocess.check_output([JOUNCE, "doc", "hinge"], encoding="utf-8")


async def test_positions_beyond_an_end_stand_for_it(editor):
    buffer = editor.open("\ufeff(force\r\n(speed")
    for line, character, word in [(0, 1000, "force"), (1, 2**31 - 1, "speed"), (7, 0, "speed")]:
        buffer.cursor = types.Position(line, character)
        assert buffer.at((await buffer.hover()).range) == word
