"""The work of compiling is in proportion to the code, and never holds up later work."""

import _thread
import subprocess
import sys
import threading

import pytest

from compiler.both_ways import SCENE, define
from rtedu import render
from rtedu.compiler import kernel
from rtedu.compiler.backend import machine
from rtedu.compiler.fallback import Watch
from rtedu.rendering.film import Film
from rtedu.rendering.settings import RenderSettings


class Linked(Exception):
    pass


def lines(source, monkeypatch):
    """How many lines LLVM would be given, once they are inlined."""

    def stop(text, count, watch):
        raise Linked(count)

    monkeypatch.setattr(kernel, "machine_code", stop)
    with pytest.raises(Linked) as linked:
        kernel.Kernel(RenderSettings(SCENE, define(source)["tracer"], 8, 6))
    return linked.value.args[0]


@pytest.mark.parametrize(
    "start, item, end",
    [
        ("return [", "Vec3(#, x, 1), ", "][k]"),
        ("return (", "x * #, ", ")[k]"),
        ("return {", "#: Vec3(#, x, 1), ", "}[k]"),
        ("return x in {", "y + #, ", "}"),
        ("v = np.ones(3)\n", "v = v * x + #\n", "return v"),
        ("", "if k == #: return Vec3(#, x, 1)\n", ""),
    ],
)
def test_ten_times_the_code_gives_at_most_ten_times_the_lines(start, item, end, monkeypatch):
    few, many = (
        lines(
            f"---\n{start}{''.join(item.replace('#', str(k)) for k in range(n))}{end}", monkeypatch
        )
        for n in (30, 300)
    )
    assert many < 10 * few


@pytest.fixture
def all_are_long(monkeypatch, tmp_path):
    monkeypatch.setenv("RTEDU_CACHE", str(tmp_path))
    monkeypatch.setattr(machine, "MANY_LINES", 0)


@pytest.mark.slow
def test_a_long_compile_says_so_and_gives_the_picture(all_are_long, capsys):
    assert render(SCENE, define("---\nreturn 0.3125")["tracer"], width=4).pixels.min() == 0.3125
    notice = capsys.readouterr().err
    assert "take a while" in notice and "slower" not in notice


def test_an_interrupt_ends_llvm_and_the_next_picture_compiles(all_are_long, monkeypatch):
    children, start = [], subprocess.Popen

    def endless(command, **options):
        children.append(start([sys.executable, "-c", "import time; time.sleep(999)"], **options))
        _thread.interrupt_main()
        return children[0]

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(subprocess, "Popen", endless)
        Film(SCENE, define("---\nreturn 0.4375")["tracer"], 4, 3)
    monkeypatch.setattr(machine, "MANY_LINES", 10**9)
    assert Film(SCENE, define("---\nreturn 0.5625")["tracer"], 4, 3).compiled
    assert children[0].poll() is not None


def test_an_interrupt_ends_translation(monkeypatch):
    cancelled, cancel, checks, check = threading.Event(), Watch.cancel, [], Watch.check

    def interrupted(watch):
        if not checks:
            _thread.interrupt_main()
            cancelled.wait()
        checks.append(watch)
        check(watch)

    monkeypatch.setattr(Watch, "cancel", lambda watch: (cancel(watch), cancelled.set()))
    monkeypatch.setattr(Watch, "check", interrupted)
    with pytest.raises(KeyboardInterrupt):
        Film(SCENE, define("---\nreturn 0.6875")["tracer"], 4, 3)
    assert Film(SCENE, define("---\nreturn 0.8125")["tracer"], 4, 3).compiled
    assert checks.count(checks[0]) == 1


def test_a_switch_dumps_the_llvm_text(monkeypatch, tmp_path):
    monkeypatch.setenv("RTEDU_DUMP", str(tmp_path / "dump"))
    Film(SCENE, define("---\nreturn math.sqrt(x + 9.25)")["tracer"], 4, 3)
    [path] = (tmp_path / "dump").iterdir()
    assert '@"tracer.' in path.read_text("utf-8") and "llvm.sqrt" in path.read_text("utf-8")
