"""What wraps every request: limits and the log."""
