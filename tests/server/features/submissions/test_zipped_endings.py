"""What a zip keeps besides the kinds of file that are asked for."""

from gengrader.matching.deliverables import Deliverables
from genserver.core.limits import MAX_UPLOAD_BYTES
from genserver.features.submissions.zips import unpack_zips
from support.zips import notebook_of, zip_of

WANTED = Deliverables({"solution.py": ["solution.py"], "plot": ["outputs/plot.png"]}, ["f"])


def test_a_file_that_is_named_for_a_part_or_is_a_notebook_is_kept_whatever_its_ending():
    work = {"plot.eps": b"%!PS", "hw3.v2": notebook_of("x = 1"), "hw3_answers.md": b"x: 1"}
    rest = {"Icon\r": b"", "keys.pem": b"{private}", "plot.zip": b"PK"}
    rest |= {"plot.npy": bytes(MAX_UPLOAD_BYTES)}
    assert unpack_zips(WANTED, {"work.zip": zip_of(work | rest)}) == work
