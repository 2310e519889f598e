"""Work outside the database: reading files into it, and factorising for it."""
