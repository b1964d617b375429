# conda env create -f environment.yml && conda activate amlstats
name: amlstats
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - numpy=2.4.6 # as in constraints.txt: a seed gives the same draws only under the same NumPy
  - beautifulsoup4>=4.12
  - click>=8.1
  - filelock>=3.13.1
  - ipykernel>=6.17.1
  - jinja2>=3.1
  - jupyter_client>=7.4.9
  - jupyterlab>=4.0
  - lazy-loader>=0.4
  - matplotlib-base>=3.9
  - mistune>=3
  - nbformat>=5.10
  - pandas>=2.2
  - papermill>=2.6
  - pyarrow>=15
  - pydantic>=2.8
  - pyyaml>=6
  - scipy>=1.11.1
  - tqdm>=4.66
  - xlsxwriter>=3.1
  # For the tests
  - nbval
  - openai>=2
  - openpyxl
  - polars
  - pytest
  - pytest-xdist
  - scikit-learn
  - pip
  - pip:
      - chardet>=7.8 # These four are older on conda-forge.
      - duckdb>=2.0.0
      - narwhals>=2.28
      - python-calamine>=0.12
      - -e .
