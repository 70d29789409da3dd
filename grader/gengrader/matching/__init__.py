"""Which of a submission's files is which. Names and text decide it: only the sandbox parses."""
