"""Workbooks, pictures and documents that a student sent, which are opened only in the sandbox."""
