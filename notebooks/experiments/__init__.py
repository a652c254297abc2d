"""Code that only one notebook runs."""
