"""A recommender for TV and video operators that runs inside PostgreSQL."""
