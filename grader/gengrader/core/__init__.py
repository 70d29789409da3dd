"""Plain data and small functions that every other package uses."""
