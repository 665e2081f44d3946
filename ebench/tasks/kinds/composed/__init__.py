"""`change` and `question` at a level, from the composer's parts."""
