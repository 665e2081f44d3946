"""From stored trials to verdicts, scores and comparisons. The modules are imported apart."""
