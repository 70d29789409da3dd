"""LTI 1.3: launches, deep linking, the roster and grades."""
