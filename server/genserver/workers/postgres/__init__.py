"""Sharing jobs between machines. It is imported only if GENSERVER_DATABASE_URL is set."""
