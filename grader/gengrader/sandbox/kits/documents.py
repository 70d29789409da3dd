"""The decoders of workbooks, and of Word's and Hangul's documents."""

from gengrader.documents.decoders import serving, words, workbooks

PACKAGES = ()  # All is loaded beforehand, so that both modes read a file alike.


def warm_up(can_open_files: bool) -> None:
    serving.load_encodings()


def serve(packages: frozenset[str]) -> None:
    serving.serve({"workbook": workbooks.decode, "document": words.decode})
