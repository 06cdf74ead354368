import pytest

from editor import Buffer, marked


@pytest.mark.parametrize(
    "text",
    [
        "(def «𝒳» 1) (+ |𝒳",
        "(li|ft)\r\n(defn «lift» [",
        "(def a 1) (let [«a» 2] (force |a :dir",
        "(def «a» 1) (let [a (+ |a",
        "(let [a 1 «a» 2] (fn [b] a|",
        "(defn f [{:keys [«by»]}] (* b|y",
        "(map «#»(+ 1 |%2",
        "(letfn [(a [] (|b)) («b» [] 1)]",
        "(seq (var «n» 0) (set! n|",
        "(defmacro named [name] `(def ~name 1)) (named «gap») (+ g|ap",
        '(bind "🎱|"\n(body «"🎱"» (ball 1))',
        '(«ground») (bind "gro|und"',
    ],
)
async def test_in_the_same_file(editor, text):
    text = '\ufeff"🚀" ' + text
    buffer = editor.open(text.replace("«", "").replace("»", ""))
    [place] = await buffer.definitions()
    assert (place.uri, marked(buffer.text, place.range)) == (buffer.uri, text.replace("|", ""))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('(use "sub/g ait.jnc") (str|ide', '(body "🎱" (ball 1)) (defn «stride» [])'),
        ('(use "sub/g ait.jnc" :as g) (g/str|ide', '(body "🎱" (ball 1)) (defn «stride» [])'),
        ('(use "sub/g ait.jnc") (bind "|🎱"', '(body «"🎱"» (ball 1)) (defn stride [])'),
        ('(use "sub/g |ait.jnc"', '«»(body "🎱" (ball 1)) (defn stride [])'),
    ],
)
async def test_across_use(editor, text, expected):
    used = expected.replace("«", "").replace("»", "")
    uri = editor.save("sub/g ait.jnc", used)
    [place] = await editor.open(text).definitions()
    assert (place.uri, marked(used, place.range)) == (uri, expected)


@pytest.mark.parametrize("text", ["(for|ce", "(wh|en", "(sp|ed", '"Ba|ll"', "|"])
async def test_nowhere_to_go(editor, text):
    assert await editor.open(text).definitions() == []


async def test_a_file_on_another_host_uses_its_neighbours(editor):
    used = Buffer(editor, "file://server/share/lib/gait.jnc", "(defn stride [])")
    user = Buffer(editor, "file://server/share/scenes/a.jnc", '(use "../lib/gait.jnc") (str|ide)')
    assert [place.uri for place in await user.definitions()] == [used.uri]


async def test_two_dots_leave_the_folder_that_a_link_leads_to(editor):
    editor.save("lib.jnc", "(defn stride [])")
    right = editor.save("real/lib.jnc", "(defn stride [])")
    editor.save("real/scenes/other.jnc", "")
    (editor.folder / "link").symlink_to("real/scenes")
    buffer = Buffer(editor, editor.uri("link/a.jnc"), '(use "../lib.jnc") (str|ide)')
    assert [place.uri for place in await buffer.definitions()] == [right]
