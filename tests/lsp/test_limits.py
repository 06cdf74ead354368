"""No script can hang the server, or make it do anything."""

import os
import re
import sys
from pathlib import Path

import pytest


async def test_programs_never_run(editor):
    buffer = editor.open("""
        (println "this would break the protocol")
        (throw "this would be an error")
        (def never (loop [] (recur)))
        (test "nor this" (expect false))
        (halt) nev|er""")
    assert await buffer.diagnostics() == []
    assert "constant" in (await buffer.hover()).contents.value


async def test_what_a_macro_prints_is_a_warning_and_stays_out_of_the_protocol(editor):
    [warning] = await editor.open('(defmacro m [] (println "hello")) (m)').diagnostics()
    assert "the macro `m` printed: hello" in warning.message


@pytest.mark.parametrize(
    "body",
    [
        "(loop [] (recur))",
        "`(m ~n)",
        "`(do (m ~n) (m ~n))",
        "(if (= n 0) 1 `(+ (m ~(dec n)) (m ~(dec n))))",
        '(loop [s "grows"] (recur (str s s)))',
        "(range 1e12)",
    ],
)
async def test_an_endless_macro_is_an_error(editor, body):
    buffer = editor.open(f"(defmacro m [n] {body})\n(m 60)\n(def after 1s) aft|er")
    assert "a time" in (await buffer.hover()).contents.value
    errors = await buffer.diagnostics()
    assert errors and all("passes the limit" in error.message for error in errors)


async def test_a_burst_of_changes_is_not_checked_one_by_one(editor):
    buffer = editor.open("")
    for _ in range(200):
        buffer.change("(defmacro m [] (loop [] (recur))) (m)")
    buffer.change("(println)")
    assert await buffer.diagnostics() == []
    assert len(editor.published) < 20


@pytest.mark.skipif(sys.platform == "win32", reason="needs named pipes and /dev")
@pytest.mark.parametrize("path", ["pipe.jnc", "/dev/stdin", "/dev/zero"])
async def test_a_pipe_or_a_device_is_not_read(editor, path):
    os.mkfifo(editor.folder / "pipe.jnc")
    [error] = await editor.open(f'(use "{path}")').diagnostics()
    assert "it is not an ordinary file" in error.message


@pytest.mark.parametrize("depth", [490, 100_000])
async def test_deep_nesting(editor, depth):
    buffer = editor.open("(do " * depth + "|")
    assert await buffer.diagnostics()
    assert "force" in await buffer.completions()
    assert list(await buffer.symbols()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
async def test_memory_does_not_grow_with_edits(editor):
    buffer = editor.open("")

    async def kibibytes_after(edits):
        for _ in range(edits):
            buffer.change(f'(def name-{buffer.version}| "{buffer.version}{"x" * 100_000}")')
            assert await buffer.hover()
        status = Path(f"/proc/{editor.client._server.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1])

    before = await kibibytes_after(10)
    # To keep one copy of each text would take 10,000.
    assert await kibibytes_after(100) - before < 3000


async def test_every_request_at_every_key_and_place(editor):
    script = """(defmacro m [a & {:keys [b]}] `(+ ~a ~@b)) ; 🚀
(on :hit {:body "🎱\\n"} [e] #_x (for [i '(1,5) :let [j 2cm]] (move-to “q” :ease]))"""
    buffer = editor.open("")
    requests = [buffer.hover, buffer.completions, buffer.signature, buffer.definitions, buffer.symbols]
    for length in range(len(script) + 1):
        for text in [script[:length], f"{script[:length]}|{script[length + 1 :]}"]:
            buffer.change(text)
            for request in requests:
                await request()
    assert await buffer.diagnostics()
