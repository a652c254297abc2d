"""Adapting general vectors to a field, and the evidence of what that did."""
