"""Give the user a copy of the notebooks and params files to work in."""

from pathlib import Path

from amlstats.errors import InputError, plural
from amlstats.workbook.locate import shipped


def init(folder: Path) -> None:
    """Copy notebooks/ and params/ into ``folder``. A file that is already there is kept as it is."""
    sources = [*shipped("notebooks").glob("*.ipynb"), *shipped("params").rglob("[!.]*.yaml")]
    copied = 0
    for source in sorted(path for path in sources if path.parent.name != ".ipynb_checkpoints"):
        target = folder / source.relative_to(shipped("params").parent)
        if target.exists() or target.is_symlink():
            print(f"Kept   {target}")
            continue
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as copy:
                copy.write(source.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot write {str(target)!r}: {error.strerror}.") from None
        print(f"Copied {target}")
        copied += 1
    print(f"Copied {plural(copied, 'file')}. In {folder.resolve()}, use `amlstats run` or `jupyter lab`.")
