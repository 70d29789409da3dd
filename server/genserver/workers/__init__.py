"""The grading processes, and the scheduler that feeds them. The web process computes nothing."""
