"""Signing in with an account that the campus keeps: what LTI and OpenID Connect share."""
