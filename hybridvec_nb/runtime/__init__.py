"""Support for a running process: its directories, code hashes and cache entries."""
