"""Grading a submission, by asking each of its questions."""
