"""Detectors: the rule baseline and the LLM judge. None of them is given a label."""
