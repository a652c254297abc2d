"""The one recipe, and the model that it makes."""
