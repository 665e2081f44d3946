"""Calling a model through LiteLLM: its settings, faults and budget. The modules are imported apart."""
