"""The complexes that a verdict is read from, and their bars. An edge of length x enters at radius x/2."""
