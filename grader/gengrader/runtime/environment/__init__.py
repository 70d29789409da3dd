"""Making the sandbox feel like the student's own computer. None of this is a guard."""
