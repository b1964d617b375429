"""Start nbval's kernels as the runner starts its own, or a slow machine would print progress bars."""

import os
from unittest import mock

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    from amlstats.workbook.kernel import KERNEL_ENVIRONMENT

    with mock.patch.dict(os.environ, KERNEL_ENVIRONMENT):
        return (yield)
