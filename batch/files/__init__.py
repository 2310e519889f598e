"""Read files, as people save them, into records. The database judges the values."""
