"""A team of the reader's own: described, edited by hand, and kept."""
