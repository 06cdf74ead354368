"""Ctrl-C, sent to a process that would otherwise never end."""

import signal
import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a test cannot press Ctrl-C there")

# The signal comes from a thread, which can run only if the work has let go of the GIL.
PRELUDE = """
import os, signal, threading, jounce
signal.signal(signal.SIGINT, signal.default_int_handler)
NO_LIMIT = {"instructions": 2**62}
TASK = dict(actions={"a": (0, 1)}, observation="1", reward="1", limits=NO_LIMIT, duration=1e9)

def interrupt(work):
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        work()
    except KeyboardInterrupt:
        print("interrupted")
"""

CASES = {
    "many steps, which leave the scene whole": """
        scene, twin = jounce.Scene.load("cart-pole"), jounce.Scene.load("cart-pole")
        interrupt(lambda: scene.step(10**15))
        twin.step(round(scene.time * scene.rate) + 5), scene.step(5)
        assert scene.hash() == twin.hash()
    """,
    "steps that all report": """
        interrupt(lambda: jounce.Scene("(each-step (emit :tick))").step(10**15))
    """,
    "the conversion of an event": """
        def pressed(*_):
            raise KeyboardInterrupt
        jounce.Keyword.__new__ = pressed
        try:
            jounce.Scene("(each-step (emit :tick))").step(10)
        except KeyboardInterrupt:
            print("interrupted")
    """,
    "an endless script in a step": """
        scene = jounce.Scene("(after 10ms (try (while true 1) (catch e 2)))", limits=NO_LIMIT)
        interrupt(lambda: scene.step(5))
        scene.step(5)
    """,
    "an endless script as it loads": """
        interrupt(lambda: jounce.Scene("(while true 1)", limits=NO_LIMIT))
    """,
    "an endless macro": """
        interrupt(lambda: jounce.Scene("(defmacro m [] (while true 1)) (m)", limits=NO_LIMIT))
    """,
    "a batch of long steps": """
        envs = jounce.VectorEnv(source="", num_envs=4, threads=2, frame_skip=2**31, **TASK)
        envs.reset()
        interrupt(lambda: envs.step([[0]] * 4))
        envs.reset()
    """,
    "a batch of endless scripts": """
        envs = jounce.VectorEnv(source="(after 10ms (while true 1))", num_envs=4, threads=3, **TASK)
        envs.reset()
        interrupt(lambda: envs.step([[0]] * 4))
    """,
    "a sweep": """
        sweep = jounce.sweep
        interrupt(lambda: sweep(source="", vary={"seed": range(9)}, measure="1", duration=1e9))
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_ctrl_c_stops(case: str) -> None:
    program = PRELUDE + textwrap.dedent(CASES[case])
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    assert "interrupted" in done.stdout


def test_ctrl_c_ends_the_installed_command_as_it_does_the_real_one() -> None:
    script = '(println "going") (body (ball 1) :damping 1)'
    arguments = [sys.executable, "-m", "jounce", "run", "-", "--for", "1000s", "--realtime"]
    pipe = subprocess.PIPE
    with subprocess.Popen(arguments, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        process.stdin.write(script)
        process.stdin.close()
        assert process.stdout.readline() == "going\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        complaint = process.stderr.read()
    assert "interrupted at" in complaint and "Traceback" not in complaint
