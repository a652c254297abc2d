"""Text comparisons that `match` and `synonyms` share, and that depend on no scorer."""
