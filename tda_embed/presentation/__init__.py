"""A result for people: as text, as a card in a notebook, and as a report."""
