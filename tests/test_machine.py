"""Cores that are shared, and disks that are full."""

import errno
import os
import subprocess
import sys
from contextlib import nullcontext

import pytest

from rtedu import SceneError, load_scene, workers
from rtedu.engine.writing import ensure_writable, replacing, write_whole


@pytest.mark.parametrize(
    "files, quotas",
    [
        ({"cpu.max": "150000 100000\n"}, [2]),
        ({"cpu.max": "max 100000\n"}, []),
        ({"a/cpu.max": "50000 100000\n", "a/b/cpu.max": "max 100000\n"}, [1]),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, [4]),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, []),
    ],
)
def test_a_containers_quota_is_read_as_cores(files, quotas, tmp_path):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": "0::/a/b\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(workers._quotas(tmp_path)) == quotas


def test_the_environment_overrides_the_quota(monkeypatch):
    monkeypatch.setattr(workers, "_quotas", lambda root: [1])
    monkeypatch.delenv("RTEDU_THREADS", raising=False)
    assert workers.cores() == 1
    monkeypatch.setenv("RTEDU_THREADS", "7")
    assert workers.cores() == 7
    monkeypatch.setenv("RTEDU_THREADS", "many")
    with pytest.raises(ValueError, match="RTEDU_THREADS must be a whole number"):
        workers.cores()


@pytest.mark.skipif(sys.platform == "win32", reason="no limit on a file's size")
@pytest.mark.parametrize("name", ["a.toml", "a.ppm", "a.png", "a.npy", "a.jpg", "a.exr"])
def test_a_write_that_fails_leaves_the_old_file(name, tmp_path):
    (tmp_path / name).write_text("old")
    code = f"""import resource, numpy, rtedu
picture = rtedu.Image(numpy.random.default_rng(0).random((99, 99, 3)))
thing = rtedu.load_scene("many_spheres") if "toml" in {name!r} else picture
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
thing.save({name!r})"""
    run = subprocess.run(
        [sys.executable, "-Bc", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert os.strerror(errno.EFBIG) in run.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "old"}


def test_an_interrupted_write_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "new") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="links need rights there")
def test_a_link_stays_a_link_and_a_file_keeps_its_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o640)
    link.symlink_to(real)
    write_whole(link, "é")
    assert link.is_symlink() and real.read_bytes() == b"\xc3\xa9"
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="a.png"):
        ensure_writable(tmp_path / "missing" / "a.png")


def test_an_empty_scene_file_is_refused_by_name(tmp_path):
    (tmp_path / "mine.toml").touch()
    with pytest.raises(SceneError, match="mine.toml: the file is empty"):
        load_scene(tmp_path / "mine.toml")


@pytest.mark.parametrize("refusals, kept", [(3, "new"), (99, "old")])
def test_a_file_that_a_scanner_holds_is_replaced_once_it_lets_go(
    refusals, kept, tmp_path, monkeypatch
):
    left, replace = [*range(refusals)], os.replace

    def held(draft, target):
        if left:
            left.pop()
            raise PermissionError(errno.EACCES, "Access is denied", str(draft))
        replace(draft, target)

    monkeypatch.setattr(os, "replace", held)
    monkeypatch.setattr("rtedu.engine.writing.time.sleep", lambda seconds: None)
    (path := tmp_path / "grades.csv").write_text("old")
    with pytest.raises(PermissionError, match="grades.csv") if kept == "old" else nullcontext():
        write_whole(path, "new")
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"grades.csv": kept}
