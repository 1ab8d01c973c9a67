"""The course as files: a learner's workspace, and the exercises made from the solutions."""
