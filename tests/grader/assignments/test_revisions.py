"""A revision covers an assignment's code and data, and outlives edits to them."""

import pytest

from gengrader.assignments.loading import load_assignment
from gengrader.assignments.revisions import revision_of, sources_in

FILES = {
    "assignment.py": """
import pkgutil, tomllib
from gengrader import *
bank = tomllib.loads(pkgutil.get_data(__name__, "bank.toml").decode())
assignment = Assignment(
    title=bank["title"], draw=dict, solve=lambda instance: {}, questions=[Paragraph("why", 1, "")]
)
""",
    "bank.toml": 'title = "First"',
    "examples.toml": "",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize("name", FILES)
def test_an_edit_changes_the_revision_unless_only_verify_reads_the_file(folder, name):
    before = revision_of(sources_in(folder))
    (folder / name).write_text(FILES[name] + "\n# Edited.")
    assert (revision_of(sources_in(folder)) == before) == (name == "examples.toml")


def test_kept_data_is_read_in_place_of_the_edited_file(folder):
    kept = sources_in(folder)
    (folder / "bank.toml").write_text('title = "Second"')
    assignment = load_assignment(folder, kept)
    assert (assignment.title, assignment.revision) == ("First", revision_of(kept))
