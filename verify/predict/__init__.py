"""A saved curve or stack, applied to new rows."""
