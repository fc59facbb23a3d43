"""Betti numbers without hypotheses: an estimate, or the readings that compete. Never a proof."""
