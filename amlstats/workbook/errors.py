"""The error of a run that fails for a reason other than bad input."""


class RunError(RuntimeError):
    """A notebook did not run to its end, or its report could not be written. The first line says why."""
