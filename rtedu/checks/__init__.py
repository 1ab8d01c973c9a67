"""Judge a learner's answer by what it does, and say what is wrong with it and where."""

from rtedu.checks.exercise import Exercise, Mistake, Wrong, slips
from rtedu.checks.judge import check, evaluate, find_lines
from rtedu.checks.kinds.cases import Cases
from rtedu.checks.kinds.estimators import Estimator
from rtedu.checks.kinds.pictures import Pictures
from rtedu.checks.kinds.predictions import Prediction
from rtedu.checks.kinds.renders import Renders, View
from rtedu.checks.kinds.rules import Rules
from rtedu.checks.kinds.samplers import Sampler
from rtedu.checks.kinds.through import Through
from rtedu.checks.registry import EXERCISES, register
from rtedu.checks.result import CheckFailed, Part, Result, SourceLine

__all__ = [
    "EXERCISES", "Cases", "CheckFailed", "Estimator", "Exercise", "Mistake", "Part", "Pictures",
    "Prediction", "Renders", "Result", "Rules", "Sampler", "SourceLine", "Through", "View", "Wrong",
    "check", "evaluate", "find_lines", "register", "slips",
]  # fmt: skip
