"""Each person's own instance of an assignment, and its handout."""
