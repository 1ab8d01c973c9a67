"""A check for the final project. It asks for substance, and leaves taste to the lecturer."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import PIL.Image

from rtedu import load_scene, scene_names
from rtedu.checks import Project, Trial, Wrong, describe, figures, sampling, summary
from rtedu.engine.language import later, tr
from rtedu.image import gamma_correct
from rtedu.scene import Scene

FEWEST_WORDS = 20
FEWEST_LETTERS = 60  # for languages that put no spaces between their words
NO_PICTURE = later(
    "The finished picture was not found. Save it beside the notebook, and hand it in too."
)


def _project(trial: Trial) -> Project:
    project = trial.value()
    if not isinstance(project, Project):
        diagnosis = "no-return" if project is None else "wrong-type"
        raise Wrong(
            diagnosis,
            tr("It returns {project}, where a Project is needed.", project=describe(project)),
        )
    if not isinstance(project.scene, Scene):
        raise Wrong(
            "wrong-type",
            tr("Its `scene` is {scene}, and not a Scene.", scene=describe(project.scene)),
        )
    if not callable(project.tracer):
        raise Wrong(
            "wrong-type",
            tr("Its `tracer` is {tracer}, not a function.", tracer=describe(project.tracer)),
        )
    return project


def _is_flat(shown: np.ndarray) -> bool:
    return bool(np.ptp(shown, axis=(0, 1)).max() < 0.02)


def _built_in(project: Project) -> Wrong | None:
    if project.tracer is not Project.tracer:
        return None  # a tracer may bring shapes of its own
    scene = project.scene
    for name in scene_names():
        stock = load_scene(name)
        if scene.shapes == stock.shapes and scene.environment == stock.environment:
            hint = tr("Start from it if you like, but make it your own.")
            return Wrong(
                "built-in-scene", tr("This is the built-in scene {name!r}.", name=name), hint
            )
    return None


def _picture(trial: Trial, project: Project) -> Wrong | None:
    try:
        with project.open_picture() as picture:
            picture.load()
    except FileNotFoundError:
        trial.notes.add(NO_PICTURE)  # the gallery renders the scene in its place
    except (OSError, ValueError, AttributeError, PIL.Image.DecompressionBombError) as error:
        hint = tr("`picture` is the name of a PNG, JPEG, GIF or WebP file, as `image.save` writes.")
        return Wrong(
            "unreadable-picture",
            tr("The picture does not open: {error}", error=summary(error)),
            hint,
        )
    return None


def _validation(text: object) -> Wrong | None:
    if not isinstance(text, str):
        return Wrong(
            "wrong-type",
            tr("Its `validation` is {text}, where text is needed.", text=describe(text)),
        )
    words = text.split()
    if len(words) >= FEWEST_WORDS or sum(not letter.isascii() for letter in text) >= FEWEST_LETTERS:
        return None
    evidence = tr(
        "Words in `validation`: {words}, where at least {fewest_words} are needed.",
        words=len(words),
        fewest_words=FEWEST_WORDS,
    )
    hint = tr("Say what you added, what you tested it against, and which numbers you got.")
    return Wrong("no-validation", evidence, hint)


class FinalProject:
    names = (
        later("the tracer runs"),
        later("a picture of your own"),
        later("how you know that it is right"),
    )

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        project = _project(trial)
        pixels = sampling.take(trial, project.scene, project.tracer, (8, 2), 0.25).mean(axis=0)
        trial.figure = figure = partial(figures.thumbnail, pixels)
        yield None
        # The exposure is the learner's to choose afterwards.
        if _is_flat(gamma_correct(pixels / (pixels.max() or 1))):
            hint = tr("Is there any light? Does the camera face the shapes, from outside them?")
            raise Wrong("blank", tr("The scene renders as all one colour."), hint, figure)
        if wrong := _built_in(project):
            raise wrong
        yield _picture(trial, project)
        yield _validation(project.validation)
