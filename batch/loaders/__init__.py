"""Load files of events, items and guides, as people save them. The database judges the values."""
