"""A result with all that can be asked of it, its saved form, and the checking of that."""
