"""Reading an assignment's dates, late penalty and attempts, as they apply to one student."""
