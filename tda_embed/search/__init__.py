"""Proposing claims, and looking for what refutes the hypotheses. Nothing here needs trust."""
