"""Files as Moodle and Canvas write them, and the rules by which they take marks back.

The rules are those of Moodle's mod/assign/feedback/offline/importgradeslib.php and
mod/assign/feedback/file/importziplib.php, and of Canvas's lib/gradebook_importer.rb and
Assignment#infer_comment_context_from_filename.
"""

import csv
import io
import re
import zipfile

ENGLISH = {
    "id": "Identifier", "name": "Full name", "status": "Status", "group": "Group",
    "grade": "Grade", "maximum": "Maximum Grade", "modified": "Last modified (grade)",
    "prefix": "Participant ",
}  # fmt: skip
SUBMITTED = "Submitted for grading"


def as_csv(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue().encode()


def from_csv(path, delimiter=","):
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig")), delimiter=delimiter))


def moodle_sheet(names, maximum="100.00", groups=None, statuses=None, words=ENGLISH):
    """`names`, `groups` and `statuses` are by participant id."""
    team = [words["group"]] if groups else []
    rows = [
        [words["id"], words["name"], "Email address", words["status"], *team, words["grade"]]
        + [words["maximum"], "Grade can be changed", words["modified"], "Feedback comments"]
    ]
    for key, name in names.items():
        status, team = (statuses or {}).get(key, SUBMITTED), [groups[key]] if groups else []
        identity = [f"{words['prefix']}{key}", name, f"s{key}@example.org"]
        rows.append([*identity, status, *team, "", maximum, "Yes", "-", ""])
    return b"\xef\xbb\xbf" + as_csv(rows)


def moodle_import(path, words=ENGLISH):
    """The marks that Moodle would take, by participant id."""
    header, *rows = from_csv(path)
    assert {words["id"], words["grade"], words["modified"]} <= set(header)
    marks = {}
    for row in (dict(zip(header, row, strict=True)) for row in rows):
        if row[words["grade"]]:
            mark, most = (float(row[words[key]].replace(",", ".")) for key in ("grade", "maximum"))
            if 0 <= mark <= most:
                marks[int(row[words["id"]][len(words["prefix"]) :])] = mark
    return marks


def moodle_feedback(path):
    """The pages that Moodle would take, by participant id."""
    pages = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            folder, _ = name.split("/")
            _, key, *plugin = folder.split("_")
            assert plugin == ["assignsubmission", "file"] and int(key) not in pages
            pages[int(key)] = archive.read(name).decode()
    return pages


def canvas_sheet(names, title="Gamma (77)", maximum="10.00", delimiter=","):
    """`names` is by user id. There is another assignment, in which everybody has 3."""
    identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [
        [*identity, "Mirrors (76)", title, "Current Score"],
        ["", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "5", maximum, "(read only)"],
        *([name, key, f"00{key}", f"s{key}", "A", "3", "", "60"] for key, name in names.items()),
    ]
    return as_csv(rows, delimiter)


def canvas_import(path, title="Gamma (77)", delimiter=","):
    """The marks that Canvas would take, by user id."""
    header, *rows = from_csv(path, delimiter)
    assert header[:2] == ["Student", "ID"] and all(len(row) == len(header) for row in rows)
    for name in header[header.index("Section") + 1 :]:  # any other would become a new assignment
        assert re.search(r" \(\d+\)$|Current Score", name)
    cells = {int(row[1]): row[header.index(title)] for row in rows if row[1]}
    return {key: float(cell.replace(",", ".")) for key, cell in cells.items() if cell}


def canvas_feedback(path):
    """The files that Canvas would take, by user id and attachment id."""
    with zipfile.ZipFile(path) as archive:
        assert not any("/" in name for name in archive.namelist())
        return {
            tuple(map(int, filter(str.isdecimal, name.split("_"))))[:2]: archive.read(name)
            for name in archive.namelist()
        }
