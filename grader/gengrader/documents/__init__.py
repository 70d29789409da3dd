"""Workbooks, pictures and documents that a student sent, which are opened only in the sandbox.

`opener`, `pixels` and `faults` run outside, and `protocol` on both sides. The package `decoders`
runs inside, and only the kits import it.
"""
