"""Figures and paragraphs wait for staff, unless staff could not open them."""

import io

import pytest
from PIL import Image

from support.work import LAB, checks_for, instance, right_work


def lab_checks(sandbox, **changes):
    files = right_work(LAB, instance(LAB))
    files |= {f"outputs/{name.replace('__', '.')}": content for name, content in changes.items()}
    return checks_for(LAB, files, sandbox)


def picture(mode, size, format="png"):
    file = io.BytesIO()
    Image.new(mode, size).save(file, format)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: b"not a picture", "not a whole PNG"),
        (lambda: picture("L", (300, 300))[:-30], "not a whole PNG"),
        (lambda: picture("L", (8, 8), "eps"), "not a whole PNG"),
        (lambda: picture("1", (10_000, 10_000)), "40 megapixels"),
        (lambda: picture("1", (20_000, 20_000)), "40 megapixels"),
        (lambda: picture("L", (8, 8)) + bytes(5_000_000), "5 MB"),
        (lambda: picture("RGBA", (640, 480)), "before `plt.show`"),
    ],
)
def test_a_broken_or_oversized_picture_costs_only_itself(sandbox, make, words):
    checks = lab_checks(sandbox, learning_curves__png=make())
    broken = checks.pop("learning_curves")
    assert broken.verdict == "malformed" and words in broken.message.en
    assert {check.verdict for check in checks.values()} == {"correct", "pending"}


@pytest.mark.parametrize(
    ("content", "verdict"),
    [
        ("<!--\nprompt\n-->\n결론".encode("cp949"), "pending"),
        (b"<!-- prompt -->\r\n", "missing"),
        (b"PK\x03\x04", "malformed"),
    ],
)
def test_a_paragraph_awaits_staff_once_it_has_words(sandbox, content, verdict):
    assert lab_checks(sandbox, conclusion__md=content)["conclusion"].verdict == verdict
