"""What staff mark by hand, and the rubrics that they use."""
