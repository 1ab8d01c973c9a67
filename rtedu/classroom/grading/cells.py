"""The cells of a notebook that may be damaged. Its metadata and outputs play no part."""

import json

from rtedu.classroom.grading.listings import Read
from rtedu.engine.language import tr

MAX_CODE = 10**6  # characters


def read_cells(read: Read) -> list[tuple[str, str]]:
    """Each cell's type and text. A ValueError says why there are none."""
    try:
        contents = read()
    except Exception as error:  # zipfile has a different one for each way of being damaged
        raise ValueError(tr("it cannot be read: {error}", error=error)) from None
    if not contents.strip():
        raise ValueError(tr("the file is empty"))
    try:
        whole = json.loads(contents)
        sheets = whole.get("worksheets") or [whole]  # nbformat 3 has these, and code in "input"
        return [
            (cell["cell_type"], "".join(cell.get("source") or cell.get("input") or ""))
            for sheet in sheets
            for cell in sheet["cells"]
        ]
    except ValueError:
        began = b"{" in contents[:8]
        raise ValueError(
            tr("it is cut off or damaged") if began else tr("it is not a notebook")
        ) from None
    except (LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError(tr("it is not a notebook")) from None


def code_cells(read: Read) -> list[str]:
    code = [text for kind, text in read_cells(read) if kind == "code"]
    if sum(map(len, code)) > MAX_CODE:
        raise ValueError(tr("it has over {max_code:,} characters of code", max_code=MAX_CODE))
    return code
