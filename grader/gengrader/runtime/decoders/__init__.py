"""Inside the sandbox: one module for each format.

A child may be unable to open any file, so all that a decoder needs is loaded on import.
"""
