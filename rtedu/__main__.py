"""`python -m rtedu`, for when pip's scripts are not on the PATH."""

from rtedu.cli import app

app(prog_name="rtedu")
