"""The database on PostgreSQL. It is imported only if GENSERVER_DATABASE_URL is set."""
