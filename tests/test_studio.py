"""The studio's controls. test_drafts.py has what outlives them."""

from dataclasses import replace

import pytest
from test_drafts import restart, save
from test_widgets import SCENE, SMALL, settle

from rtedu import Camera, Scene, Sphere, Vec3, load_scene, tracers
from rtedu.widgets import studio


@pytest.mark.parametrize(
    "scene",
    [SCENE, load_scene("five_spheres"), Scene(), Scene(camera=Camera((0, 0, 0.02), (0, 0, 0)))],
)
def test_a_new_sphere_appears_in_view(scene, tmp_path):
    made = studio(scene, tmp_path / "new.toml")
    made.add.click()
    rays = (scene.camera.ray(x, y, **SMALL) for x in range(48) for y in range(36))
    assert len(scene.spheres) in {hit.index for hit in map(made.scene.intersect, rays) if hit}


def test_the_studio_carries_on_from_its_file(tmp_path):
    path = tmp_path / "mine.toml"
    Scene([Sphere(Vec3(0.123456, 0, -3), 1)]).save(path)
    made = studio(path=path)
    for radius in 0.5, 0.25:
        made.fields["radius"].value = radius
        made.saver.button.click()
        assert load_scene(path) == Scene([Sphere(Vec3(0.123456, 0, -3), radius)])


@pytest.mark.parametrize("loaded", [False, True])
def test_the_studio_asks_before_it_replaces_other_work(tmp_path, loaded):
    path = tmp_path / "mine.toml"
    SCENE.save(path)
    made = studio(None if loaded else SCENE, path)
    for work in "# an evening's work", "# and more, while the question was open":
        path.write_text(work)
        made.saver.button.click()
        assert path.read_text() == work and made.saver.confirm.layout.display != "none"
    made.saver.button.click()  # as in a double click
    assert path.read_text() == work
    made.saver.confirm.click()
    assert load_scene(path) == SCENE


def test_undo_takes_back_a_whole_drag_at_once_and_redo_brings_it_again(tmp_path):
    made, states = studio(SCENE, tmp_path / "mine.toml"), [SCENE]
    for radius in 0.9, 0.8, 0.7:
        made.fields["radius"].value = radius
    for step in made.remove.click, made.add.click, lambda: setattr(made.sky, "value", "red"):
        states.append(made.scene)
        step()
    last = made.scene
    for state in reversed(states):
        made.undo.click()
        assert made.scene == state
    assert made.undo.disabled and made.saver.message.value == "" and made.sky.value == "#ffffff"
    for _ in states:
        made.redo.click()
    assert made.scene == last and made.redo.disabled


@pytest.mark.parametrize("new_kernel", [False, True])
def test_unsaved_edits_and_the_camera_come_back_until_they_are_saved(tmp_path, new_kernel):
    path = tmp_path / "mine.toml"
    SCENE.save(path)
    first = studio(path=path, tracer=tracers.flat)
    first.remove.click()
    settle(first, {"type": "drag", "dx": 0.1, "dy": 0})
    if new_kernel:
        restart()
    second = studio(path=path)
    assert second.scene == first.scene != load_scene(path)
    second.saver.button.click()
    assert load_scene(path) == first.scene and list(tmp_path.iterdir()) == [path]
    assert second.saver.message.value.startswith("Saved")
    second.canvas.advance({"type": "zoom", "steps": 1})
    assert second.saver.message.value == "Not saved yet"


def test_a_given_scene_opens_as_it_was_saved_and_undo_goes_back_to_it(tmp_path):
    first = studio(SCENE, tmp_path / "mine.toml")
    first.remove.click()
    first.saver.button.click()
    restart()
    second = studio(load_scene("three_spheres"), tmp_path / "mine.toml")
    assert second.scene == first.scene != SCENE and not save(second, tmp_path / "mine.toml")
    second.undo.click()
    assert second.scene == SCENE and second.saver.message.value == "Not saved yet"


def test_saved_is_said_only_of_the_file_that_is_named(tmp_path):
    made = studio(SCENE, tmp_path / "mine.toml")
    made.remove.click()
    save(made, tmp_path / "other.toml")
    assert made.saver.message.value.startswith("Saved")
    made.saver.name.value = str(tmp_path / "mine.toml")
    assert made.saver.message.value == "Not saved yet"


def test_save_makes_a_missing_folder(tmp_path):
    studio(SCENE, tmp_path / "no" / "such" / "folder.toml").saver.button.click()
    assert load_scene(tmp_path / "no" / "such" / "folder.toml") == SCENE


@pytest.mark.parametrize(
    "name", ["lesson.ipynb", "", "file/a.toml", "folder.toml", "a" * 300 + ".toml"]
)
def test_the_studio_says_why_it_cannot_save(tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "folder.toml").mkdir()
    made = studio(SCENE, tmp_path / "mine.toml")
    save(made, tmp_path / name)
    message = made.saver.message.value
    assert (
        message.startswith("Not saved: ") and "Errno" not in message and "WinError" not in message
    )
    assert len(list(tmp_path.rglob("*"))) == 2


@pytest.mark.parametrize("color", [(0, 0, 0), (1, 1, 1), (0.2, 0.3, 0.9)])
def test_a_warm_lamp_stays_warm_until_its_light_is_chosen(tmp_path, color):
    made = studio(Scene([Sphere((0, 0, -4), 1, color, emission=(8, 6, 2))]), tmp_path / "a.toml")
    for glow in 0, 4:
        made.fields["glow"].value = glow
    made.fields["color"].value = "lime"
    assert made.scene.shapes == (Sphere((0, 0, -4), 1, (0, 1, 0), emission=(4, 3, 1)),)
    made.fields["tint"].value = "#800000"
    assert made.scene.shapes == (Sphere((0, 0, -4), 1, (0, 1, 0), emission=(4, 0, 0)),)


def test_a_ball_glows_in_its_own_hue_and_a_bright_sky_stays_bright(tmp_path):
    made = studio(Scene([Sphere((0, 0, -4), 1)], sky=(3, 3, 3)), tmp_path / "a.toml")
    made.fields["color"].value, made.fields["glow"].value = "red", 2
    assert made.scene.shapes[0].emission == Vec3(2, 0, 0)
    made.fields["color"].value = made.sky.value = "blue"
    assert made.scene.shapes[0].emission == Vec3(0, 0, 2) and made.scene.sky == Vec3(0, 0, 3)


def test_a_typed_number_is_taken_as_it_is_or_refused_with_the_cause(tmp_path):
    made = studio(SCENE, tmp_path / "a.toml")
    for field, value in {"x": -50, "y": 0.001, "radius": 50, "glow": 500}.items():
        made.fields[field].value = value
    ball = replace(SCENE.shapes[2], center=(-50, 0.001, 0), radius=50)
    assert replace(made.scene.shapes[2], emission=ball.emission) == ball
    assert max(made.scene.shapes[2].emission) == 500
    for field, value in ("radius", -1), ("glow", -1), ("x", 1e300):
        before, made.fields[field].value = made.scene, value
        assert made.saver.message.value.startswith("Not changed") and made.scene == before
        assert made.fields[field].value != value
