"""Wiring: settings in, a running server or worker out."""
