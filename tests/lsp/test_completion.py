import pytest

BODIES = '(ground) (body "🎱 Ball" (ball 1)) (seq (zone "Goal \\"1\\"" (ball 1)))'


@pytest.mark.parametrize(
    ("text", "label", "result"),
    [
        ("(fo|", "force", "(force"),
        ("(|)", "when", "(when)"),
        ("(force 1N :|", ":dir", "(force 1N :dir"),
        ("(force 1N |)", ":dir", "(force 1N :dir)"),
        ("(force (speed) :d|\n(wait)", ":dir", "(force (speed) :dir\n(wait)"),
        ("(move-to [0 1 0] 1s :e|", ":ease", "(move-to [0 1 0] 1s :ease"),
        ("(𝒳|)\n(defn 𝒳y [", "𝒳y", "(𝒳y)\n(defn 𝒳y ["),
        ("(let [gap 1] {ga|}", "gap", "(let [gap 1] {gap}"),
        ("(let [gap 1] #{ga|}", "gap", "(let [gap 1] #{gap}"),
        ("(map #(force % :d|", ":dir", "(map #(force % :dir"),
        ('(bind "|', "🎱 Ball", '(bind "🎱 Ball'),
        ('(bind "🎱| B")', "🎱 Ball", '(bind "🎱 Ball")'),
        ('(bind "gr|)\n(println "a")', "ground", '(bind "ground)\n(println "a")'),
        ('(on :enter {:zone "|"})', 'Goal \\"1\\"', '(on :enter {:zone "Goal \\"1\\""})'),
    ],
)
async def test_choosing_an_offer(editor, text, label, result):
    buffer = editor.open(f"{BODIES} {text}")
    assert buffer.edited((await buffer.completions())[label].text_edit) == f"{BODIES} {result}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(let [a 1 b (+ |) c 3]", "a"),
        ("(let [a 1 b |", "a"),
        ("(let [a 1] a) (+ |", ""),
        ("(defn f [a [b & c] {:keys [d] :or {d 1} :as e}] (force |", "a b c d e"),
        ("(defn f ([a] a) ([b c] (+ |", "b c"),
        ("(fn a [b] (seq (var c 1) (+ |) (var d 1)))", "a b c"),
        ("(for [a [1] :let [b 1] :when (> |) c [2]]", "a b"),
        ("(if-let [a 1] a |)", ""),
        ("(letfn [(a [b] b) (c [d] (+ |", "a c d"),
        ("(defn- f [a] #{1 #(+ |", "a"),
        ("(on :contact {:body 1} [e] (try 1 (catch a |", "a e"),
    ],
)
async def test_the_locals_in_scope(editor, text, expected):
    offers = await editor.open('"🚀" ' + text).completions()
    assert sorted(name for name, item in offers.items() if "bound by" in item.detail) == expected.split()


async def test_the_options_are_those_that_the_call_still_lacks(editor):
    buffer = editor.open("(defn f [& {:keys [by to] :or {by 1}}] by) (f :to 1 :|")
    assert list(await buffer.completions()) == [":by"]


async def test_no_option_is_offered_as_the_value_of_another(editor):
    assert await editor.open("(body (ball 1) :color :|").completions() == {}


@pytest.mark.parametrize("text", ['(str "hel|lo there")', '(println "|")', '(body (ball 1) :color "|")'])
async def test_no_body_is_offered_in_other_text(editor, text):
    assert await editor.open(f"{BODIES} {text}").completions() == {}


async def test_names_from_a_used_file_that_is_half_typed(editor):
    editor.save("gait.jnc", '(defn stride "One step." [n] (* n')
    offer = (await editor.open('(use "gait.jnc" :as gait) (gait/|').completions())["gait/stride"]
    assert (offer.detail, offer.documentation.value) == ("(stride n)", "One step.")


@pytest.mark.parametrize(
    "text", ["; fo|", "(seq ; fo|\n)", "(wait 1|", '(bind "a"|)', '(body "|")', '(use "|']
)
async def test_nothing_to_offer(editor, text):
    assert await editor.open(f"{BODIES} {text}").completions() == {}
