"""An exam: questions of other assignments, as one assignment that grades as they do."""
