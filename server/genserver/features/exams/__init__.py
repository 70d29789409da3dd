"""Timed, supervised exams: making one, sitting it, handing it in, and proctoring it."""
