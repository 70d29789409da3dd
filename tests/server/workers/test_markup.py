"""Students' code and prose as HTML."""

import contextlib
import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from genserver.workers import markup
from genserver.workers.file_views import readable_files
from genserver.workers.markup import highlighted, typeset

pytestmark = pytest.mark.not_about_sql


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def test_a_paragraph_has_its_markdown_and_formulas():
    page = parsed(
        typeset("# Why\n**Bias** is $\\frac{1}{2}$.\n\n- 하나\n\n|a|\n|-:|\n|1|\n\n$$x$$ (mark)")
    )
    assert [page.find(it).text for it in ("h3", "strong", "mfrac", "li", "td")] == [
        "Why",
        "Bias",
        "12",
        "하나",
        "1",
    ]
    assert not page.select("[id], [style], [href]")


@pytest.mark.parametrize(
    "typed",
    [
        "<b onclick=x>a</b>",
        "![a](https://example.edu/a.png)",
        "[a](javascript:x)",
        "<https://example.edu>",
    ],
)
def test_markup_links_and_images_stay_text(typed):
    page = parsed(typeset(typed))
    assert ([tag.name for tag in page()], page.text.strip()) == (["p"], typed)


def test_slow_prose_is_given_up():
    assert typeset("$\\frac{a}{b}$ " * 200_000) is None


def test_it_is_given_up_even_if_the_first_alarm_is_lost():
    def deaf_once():
        with contextlib.suppress(BaseException):
            while True:
                pass
        return all(True for _ in range(10**9))

    assert markup.in_time(deaf_once) is None


@given(st.lists(st.text("'\"#<&\\f{} \tif1", max_size=12), min_size=1, max_size=6))
def test_highlighting_keeps_each_line_as_it_is(lines):
    assert [parsed(f"<pre>.{it}</pre>").text[1:] for it in highlighted(lines)] == lines


def test_a_notebooks_prose_is_not_taken_for_code():
    cells = [("markdown", "'''Tis <b>"), ("code", "def f(): pass")]
    notebook = {"nbformat": 4, "cells": [{"cell_type": kind, "source": it} for kind, it in cells]}
    (file,) = readable_files({"solution.ipynb": json.dumps(notebook).encode()}, None)
    assert parsed(file.html[1]).text == cells[0][1]
    assert parsed(file.html[4]).select_one(".k").text == "def"
