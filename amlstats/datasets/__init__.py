"""The known datasets, which load with no column to name."""

from amlstats.datasets import amlworld, elliptic, golden, paysim
from amlstats.datasets.schema import Dataset

DATASETS: dict[str, Dataset] = {
    "amlworld": amlworld.DATASET,
    "elliptic": elliptic.DATASET,
    "paysim": paysim.DATASET,
    "golden": golden.DATASET,
}
