"""verifiers finds a task set only as a top-level module, by the classes in its `__all__`."""

from ebench.harnesses.verifiers import EbenchEnv, EbenchHarness, EbenchTaskset

__all__ = ["EbenchEnv", "EbenchHarness", "EbenchTaskset"]
