"""What staff read about the whole class. Nothing here changes a grade."""
