"""From results, marks and policy to one student's grade."""
