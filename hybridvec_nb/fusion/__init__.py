"""Ways to join sets of vectors, and the hybrid. See docs/combination.md and docs/hybrid.md."""
