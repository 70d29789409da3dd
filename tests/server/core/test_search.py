"""A search finds a name however it is typed."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genserver.core.search import matches
from support.pages import signed_in


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("nguyen", "Nguyễn Văn Sample"),
        ("NGUYỄN", "Nguyen Van Sample"),
        ("sample dang", "Đặng Sample"),
        ("\uff53\uff41\uff4d \uff10\uff17", "Sample 007"),
        (unicodedata.normalize("NFD", "예시"), "김예시"),
        ("예시", unicodedata.normalize("NFD", "김예시")),
        ("soren lukasz strasse", "Søren Łukasz Straße"),
        ("isik", "IŞIK"),
        ("o'sample", "O\u2019Sample"),
        ("  ", "Sample"),
    ],
)
def test_a_name_is_found(query, name):
    assert matches(query, "other", name)


@pytest.mark.parametrize(
    ("query", "fields"),
    [("이", ["임예시"]), ("ab", ["a", "b"]), ("sample two", ["Sample One"]), (".*", ["Sample"])],
)
def test_another_is_not(query, fields):
    assert not matches(query, *fields)


@given(st.text(), st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"]))
def test_any_text_is_found_in_each_of_its_forms(text, form):
    assert matches(unicodedata.normalize(form, text), text)


def test_the_list_of_people_is_searched_so(term):
    wanted, other = term.enrol(name="Nguyễn Sample"), term.enrol(name="Other Sample")
    with signed_in(term.ta) as browser:
        shown = browser.get("/people?q=nguyen").text
    assert f">{wanted.login}<" in shown and f">{other.login}<" not in shown
