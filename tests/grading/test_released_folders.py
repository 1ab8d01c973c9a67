"""Grading folders that earlier releases wrote, and a lecturer then typed in, open whole.

In released-folders.tar.xz, `b3ef212` and `2bbb456` are the reports on `class`, and
`2bbb456-gallery` those on `projects`. The last run in `2bbb456` was in Japanese, and without 007.
"""

import re
import shutil
from pathlib import Path

import pytest

from grading.handins import Graded, invoke

pytestmark = pytest.mark.usefixtures("no_kernels")


@pytest.fixture(autouse=True)
def unpacked(tmp_path, monkeypatch):
    shutil.unpack_archive(
        Path(__file__).with_name("released-folders.tar.xz"), tmp_path, filter="data"
    )
    monkeypatch.chdir(tmp_path)


def regraded(source, folder, *columns):
    for _ in range(2):
        result = invoke("grade", source, "-o", folder)
        assert result.exit_code == 0, result.output
    return {name: [row[c] for c in columns] for name, row in Graded(Path(folder)).rows.items()}


def test_the_first_releases_table_keeps_a_changed_mark_and_an_added_column():
    rows = regraded("class", "b3ef212", "total", "note")
    assert rows == {"007": ["6", ""], "Ann": ["5", "see me"], "Bo": ["7", ""]}


def test_marks_are_taken_from_the_latest_run_that_has_the_student():
    rows = regraded("class", "2bbb456", "total", "manual_points", "manual_comment")
    assert rows == {"007": ["14", "9", "'=neat"], "Ann": ["12.5", "6", ""], "Bo": ["7", "", ""]}
    assert "14 of 17 points" in Graded(Path("2bbb456")).text("007")


def test_a_gallery_keeps_its_numbers_and_marks_when_a_name_has_changed():
    def numbers():
        page = Path("2bbb456-gallery/gallery.html").read_text("utf-8")
        return dict(re.findall(r"(?s)No\. (\d).*?\((\d)\)</a>", page))

    before = numbers()
    Path("projects/Bo_2_assignsubmission_file").rename("projects/Al_2_assignsubmission_file")
    assert regraded("projects", "2bbb456-gallery", "manual_points")["Al"] == ["17"]
    assert numbers() == before and len(before) == 3
