"""Letters for the whole class, frozen at the end of term."""
