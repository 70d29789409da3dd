"""Students and staff, and how they prove who they are."""
