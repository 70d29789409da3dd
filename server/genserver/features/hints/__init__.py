"""Which hint of the staff's a wrong answer gets, where no known mistake explains it."""
