"""Pages rendered on the server. They work without their one script, and load nothing from elsewhere."""
