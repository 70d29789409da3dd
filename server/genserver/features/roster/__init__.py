"""Who is in the course: imports, edits, sections, and corrected ids."""
