"""An LLM as a detector: cases go to an OpenAI-compatible server, and verdicts to a file."""

from amlstats.detectors.judge.run import JudgeRun, judge

__all__ = ["JudgeRun", "judge"]
