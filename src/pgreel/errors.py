class PgreelError(Exception):
    """A failure that the user can mend. The message names the cause and the remedy."""
