"""Courses and students for the tests."""

from typer.testing import CliRunner

from rtedu.cli import app


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])
