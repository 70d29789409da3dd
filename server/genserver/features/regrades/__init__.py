"""Grading stored submissions again: first as a preview, then for good."""
