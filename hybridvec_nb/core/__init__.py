"""The types that every method takes and returns, and the arithmetic that they share."""
