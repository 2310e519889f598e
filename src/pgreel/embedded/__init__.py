"""A private PostgreSQL for users who name no database."""
