import pytest

from support.lms import sample_lms
from support.pages import signed_in


@pytest.fixture
def lms(term):
    """A linked course in an LMS of its own. Someone on the roster has never come from it."""
    term.enrol()
    with sample_lms(term.url, term.instructor) as linked:
        yield linked
        with signed_in(term.instructor) as staff:
            staff.post(f"{linked.path}/unlink")
