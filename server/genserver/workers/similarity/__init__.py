"""Comparing students' code and paragraphs. It runs in a grading process, and knows no database."""
