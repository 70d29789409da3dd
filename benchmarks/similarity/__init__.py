"""A simulated class with disguised copies, and what the search for similar work makes of it."""
