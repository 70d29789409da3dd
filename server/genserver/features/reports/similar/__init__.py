"""Pairs of students whose code or paragraphs are alike. A pair is a reason to talk, for staff only."""
