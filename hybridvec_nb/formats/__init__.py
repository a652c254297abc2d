"""File formats for vectors, graphs and tables."""
