"""Training traces, made execution first (SyntheticAgentTraceQA). Its modules are imported apart."""
