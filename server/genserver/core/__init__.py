"""What every layer may use: errors, settings, limits, the clock, seeds and points."""
