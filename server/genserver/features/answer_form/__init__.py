"""Submitting from the browser: the form starts from the last submission, and keeps a draft."""
