"""What episodes have in common, and whether a summary says no more than they do."""
