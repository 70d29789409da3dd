"""One-time links, and getting them to people by mail or in a file."""
