"""From a sample and hypotheses to a verdict."""
