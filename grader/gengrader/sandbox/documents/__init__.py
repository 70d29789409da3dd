"""Workbooks, pictures and documents that a student sent, which are opened only in the sandbox.

This is the grader's end. The other end is `runtime.decoders`, which shares `protocol`.
"""
