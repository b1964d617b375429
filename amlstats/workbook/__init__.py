"""The workbook: what a notebook imports. The runner is in `amlstats.workbook.run`."""

from amlstats.errors import RunError
from amlstats.workbook.study import Study, record

__all__ = ["RunError", "Study", "record"]
