"""The database: its tables, their migrations, and the only two ways to reach them."""
