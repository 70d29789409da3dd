"""Changing policies, extensions and course details. Each change refreshes the grades it affects."""
