"""Judge a learner's answer by what it does, and say what is wrong with it and where."""

from rtedu.checks.cases import Cases
from rtedu.checks.estimators import Estimator
from rtedu.checks.exercise import Exercise, Mistake, Wrong, slips
from rtedu.checks.judge import check, evaluate, find_lines
from rtedu.checks.pictures import Pictures
from rtedu.checks.predictions import Prediction
from rtedu.checks.registry import EXERCISES, register
from rtedu.checks.renders import Renders, View
from rtedu.checks.result import CheckFailed, Part, Result, SourceLine
from rtedu.checks.rules import Rules
from rtedu.checks.samplers import Sampler
from rtedu.checks.through import Through

__all__ = [
    "EXERCISES", "Cases", "CheckFailed", "Estimator", "Exercise", "Mistake", "Part", "Pictures",
    "Prediction", "Renders", "Result", "Rules", "Sampler", "SourceLine", "Through", "View", "Wrong",
    "check", "evaluate", "find_lines", "register", "slips",
]  # fmt: skip
