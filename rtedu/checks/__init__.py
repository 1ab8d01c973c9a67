"""Judge a learner's answer by what it does, and name the mistake where it is a known one."""

from rtedu.checks.cases import Cases
from rtedu.checks.estimators import Estimator
from rtedu.checks.exercise import Exercise, Mistake, Wrong, slips
from rtedu.checks.judge import check, evaluate, register
from rtedu.checks.pictures import Pictures
from rtedu.checks.predictions import Prediction
from rtedu.checks.registry import EXERCISES, load_exercises
from rtedu.checks.renders import Renders, View
from rtedu.checks.result import CheckFailed, Part, Result
from rtedu.checks.rules import Rules
from rtedu.checks.samplers import Sampler
from rtedu.files.built_in import COURSE

__all__ = [
    "EXERCISES", "Cases", "CheckFailed", "Estimator", "Exercise", "Mistake", "Part", "Pictures",
    "Prediction", "Renders", "Result", "Rules", "Sampler", "View", "Wrong", "check", "evaluate",
    "register", "slips",
]  # fmt: skip

EXERCISES.update(load_exercises(COURSE))
