"""LTI 1.3: launches, deep linking, the roster (NRPS) and grade passback (AGS).

In LTI's terms an LMS is a platform, its course is a context, and we are the tool.
"""
