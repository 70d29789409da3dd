"""The error for a fault in an assignment."""


class AssignmentError(Exception):
    """The author's fault, never a student's."""
