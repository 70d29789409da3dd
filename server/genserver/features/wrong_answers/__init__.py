"""Common wrong answers that have no name yet: finding their groups, and writing hints for them."""
