"""A demonstration draws what its lesson says that you should see, and speaks in plain words."""

import re

import numpy as np
import pytest

from rtedu import demos, render

CODE_NAME = re.compile(r"\w_\w|[a-z]\.[a-z]|\w=\w|\w\(|[\^@]")


def set_to(demo, *values):
    for control, value in zip(demo.controls, values, strict=False):
        control.value = value
    return demo


def status(demo, *values):
    """The numbers of the first line under the picture."""
    line = set_to(demo, *values).canvas.advance().status.partition("\n")[0]
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", line.replace(",", ""))]


def pictures(demo, *values, samples=4, seed=0):
    """Small renders of a live demonstration, one for each of its tracers."""
    scene, view = set_to(demo, *values).scene, demo.render
    size = {"width": 96, "height": round(96 * view.height / view.width)}
    tracers = view.tracers.values()
    return [render(scene, tracer, samples=samples, seed=seed, **size) for tracer in tracers]


def picture(demo, *values, **settings):
    return pictures(demo, *values, **settings)[0].pixels


def noises(demo, *values, where=np.s_[:]):
    pairs = zip(*(pictures(demo, *values, seed=seed) for seed in (1, 2)), strict=True)
    return [np.std((a.pixels - b.pixels)[where]) for a, b in pairs]


@pytest.mark.slow
@pytest.mark.parametrize("name", demos.__all__)
def test_no_caption_or_label_shows_a_name_from_the_code(name):
    demo = getattr(demos, name)()
    frame = demo.canvas.advance()
    words = [*frame.pictures, frame.status, frame.notice, demo.canvas.alt]
    for control in demo.controls:
        words += [control.description, *getattr(control, "_options_labels", ())]
    assert not [each for each in words if CODE_NAME.search(each)]


def test_a_black_ball_melts_into_the_sky():
    demo = demos.color_pickers()
    assert picture(demo)[12:30, 26].max() > 0
    assert picture(demo, "#000000")[:30, 26].max() == 0


def test_a_low_light_dims_the_open_floor_by_its_cosine():
    demo = demos.light_direction()
    high, low = (picture(demo, 0, elevation)[-1, 0, 0] for elevation in (90, 30))
    assert low / high == pytest.approx(0.5, abs=0.01)


def test_a_tiny_offset_clears_the_freckles():
    demo = demos.shadow_offset()
    none, tiny = (picture(demo, offset, samples=1)[24:34, 24:36, 0] for offset in (0, 1e-9))
    assert np.mean(none == 0) > 0.2 and tiny.min() > 0


def test_each_step_of_the_depth_limit_only_adds_light():
    demo = demos.depth_limit()
    steps = np.diff([picture(demo, limit, samples=1) for limit in range(4)], axis=0)
    assert steps.min() >= 0 and steps[0].sum() > steps[1].sum() > steps[2].sum() > 0


def test_four_times_the_darts_halve_the_band():
    demo = demos.pi_darts()
    assert [round(status(demo, count)[-2], 2) for count in (500, 2000)] == [0.15, 0.07]


@pytest.mark.slow
def test_the_new_weight_doubles_the_open_floor_and_leaves_the_sky():
    old, new = (each.pixels[..., 1] for each in pictures(demos.two_estimators(), samples=64))
    sky, floor, underside = np.s_[:5], np.s_[-8:, :10], np.s_[48:50, 27:32]
    gains = [new[place].mean() / old[place].mean() for place in (sky, floor, underside)]
    assert gains[:2] == pytest.approx([1, 2], abs=0.1) and gains[2] > 3


def test_the_matching_pdf_is_exact_and_past_four_worse_than_uniform():
    demo = demos.matching_pdf()
    uniform, exact, even, worse = (status(demo, k)[-1] for k in (0, 2, 4, 4.25))
    assert exact == 0 and uniform == even < worse


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_random_points_miss_a_third_of_the_cells_and_sobols_none(seed):
    _, random, _, sobol = status(demos.point_sets(), 64, seed)
    assert random == pytest.approx(64 * (63 / 64) ** 64, abs=8) and sobol == 0


@pytest.mark.slow
def test_the_two_strategies_change_places_as_the_lamp_grows():
    demo, floor = demos.lamp_size(), np.s_[70:]
    bsdf, light, both = noises(demo, 0.2, where=floor)
    assert max(light, both) < bsdf / 5
    bsdf, light, both = noises(demo, 100, where=floor)
    assert bsdf < light and both < light


@pytest.mark.slow
def test_a_hundred_times_the_spheres_take_less_than_twice_the_tests():
    demo = demos.search_cost()
    [few], [many] = status(demo, 200), status(demo, 20_000)
    assert few < many < 2 * few


@pytest.mark.slow
def test_a_ray_is_tested_against_few_of_the_flakes_balls():
    demo = demos.own_classes()
    assert np.round([status(demo, 1), status(demo, 3)]).tolist() == [[10, 9], [820, 11]]


def test_crossing_the_edge_from_a_to_b_makes_the_weight_of_c_negative():
    line = set_to(demos.triangle_weights(), 2, -0.3).canvas.advance().status
    assert line.count("−") == 1 and "γ = −0.10" in line


@pytest.mark.slow
def test_the_sun_leaves_most_pixels_of_bsdf_sampling_as_they_were():
    demo = demos.sun_strength()
    off, on = ([np.median(p.pixels[40:]) for p in pictures(demo, s, samples=16)] for s in (0, 1))
    assert on[0] == pytest.approx(off[0], rel=0.15) and on[1] > 1.5 * off[1]


@pytest.mark.slow
def test_a_stronger_sun_leaves_fewer_samples_for_the_sky():
    demo = demos.sky_samples()
    weak, middling, strong = (status(demo, sun)[0] for sun in (0.1, 1, 10))
    assert weak < middling < strong


def test_a_rough_lobe_peaks_below_the_mirror_direction():
    demo = demos.rough_lobe()
    smooth, rough = status(demo, 0.02, 45)[-1], status(demo, 0.4, 45)[-1]
    assert smooth == 45 and rough > 55


@pytest.mark.slow
def test_each_strategy_fails_in_its_own_corner_of_the_plates():
    demo = demos.veach_plates()
    bsdf, light, both = noises(demo, 1, where=np.s_[62:72, 10:30])  # at the front left
    assert max(light, both) < bsdf / 2
    bsdf, light, both = noises(demo, 1, where=np.s_[39:44, 66:84])  # at the back right
    assert max(bsdf, both) < light / 2


def test_only_the_fresnel_effect_brightens_the_floor_at_a_graze():
    demo = demos.fresnel_floor()
    steep, flat, off = (
        picture(demo, *state)[30, 2, 2] for state in [(20, True), (86, True), (86, False)]
    )
    assert flat > 10 * steep and off == pytest.approx(steep, rel=0.01)


def test_focusing_far_away_keeps_more_balls_sharp():
    scene = demos.focus().scene
    ahead = scene.camera.look_at - scene.camera.position
    balls = [s for s in scene.spheres if max(s.emission) == 0 and s.radius < 10]
    depths = [(s.center - scene.camera.position).dot(ahead) / np.linalg.norm(ahead) for s in balls]
    near, far = (sum(abs(1 / s - 1 / d) < 0.04 for d in depths) for s in (min(depths), max(depths)))
    assert far > 2 * near


@pytest.mark.slow
def test_a_model_town_is_blurred_and_a_real_one_is_not():
    demo = demos.toy_town()
    real, model = (picture(demo, shrink, samples=32) for shrink in (1, 1000))
    assert model.mean() == pytest.approx(real.mean(), rel=0.02)
    assert abs(np.diff(model[:10], axis=1)).mean() < 0.8 * abs(np.diff(real[:10], axis=1)).mean()


@pytest.mark.slow
def test_a_small_loss_of_albedo_halves_dense_fog():
    demo = demos.fog_density()
    white, grey = (picture(demo, 20, albedo, samples=8)[20:40, 30:50].mean() for albedo in (1, 0.9))
    assert grey / white == pytest.approx(0.5, abs=0.07)
