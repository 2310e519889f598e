"""Work outside the database: reading files into it."""
