"""Submissions: accepting them, recording their results, and showing those."""
