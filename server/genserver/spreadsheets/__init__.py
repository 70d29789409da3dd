"""Rosters and gradebooks as files: pure functions on bytes, with no database."""
