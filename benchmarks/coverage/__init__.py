"""Do the intervals, tests and plans keep their promises? Run ``python -m benchmarks.coverage``."""
