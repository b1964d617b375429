import os
from pathlib import Path

import pytest

os.environ["TQDM_DISABLE"] = "1"


@pytest.fixture(scope="session")
def data():
    """The folder of public data, which the project does not ship."""
    if not os.environ.get("AMLSTATS_DATA"):
        pytest.skip("set AMLSTATS_DATA to the folder of public datasets")
    return Path(os.environ["AMLSTATS_DATA"])


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file in a scratch folder, and give its path."""

    def write(content, name="cases.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
