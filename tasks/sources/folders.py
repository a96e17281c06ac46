"""Find a source's files, and recognise them by their content."""

import glob
import hashlib
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from regimewatch.storage.exports import File
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.settings.file import resolve


def find_files(folder: Path, pattern: str) -> list[Path]:
    """The files that a name, a folder or a pattern stands for. An empty folder is no error."""
    path = resolve(folder, pattern)
    if path.exists():
        return _matches(path, "*") if path.is_dir() else [path]
    parts = Path(pattern).parts
    fixed = next((at for at, part in enumerate(parts) if glob.escape(part) != part), len(parts))
    root = resolve(folder, Path(*parts[:fixed]))
    if not root.is_dir():
        raise InputError(f"{root} does not exist.")
    return _matches(root, str(Path(*parts[fixed:])))


def _matches(root: Path, pattern: str) -> list[Path]:
    suffix = Path(pattern).suffix[1:]
    loose = pattern.removesuffix(suffix) + "?" * len(suffix) if suffix.isalpha() else pattern
    # Unlike Path.glob, this leaves out hidden files.
    paths = map(root.joinpath, glob.glob(loose, root_dir=root, recursive=True))  # noqa: PTH207
    return [path for path in paths if is_export(path.name, pattern) and path.is_file()]


def is_export(name: str, pattern: str) -> bool:
    """Whether a name has the pattern's suffix, in either case, or else any that can be read."""
    from regimewatch.tasks.reader.read import SUFFIXES

    suffix = Path(pattern).suffix.lower()
    wanted = (suffix,) if suffix[1:].isalpha() else SUFFIXES
    # Office's lock files start with ~$.
    return name.lower().endswith(wanted) and not name.startswith("~$")


def would_find(folder: Path, pattern: str, stored_path: str) -> bool:
    """Whether a name, a folder or a pattern stands for a file that need not be there any more."""
    wanted, path = label(resolve(folder, pattern), folder), PurePosixPath(stored_path)
    if wanted in (stored_path, str(path.parent)):
        return True
    return fnmatchcase(stored_path.lower(), wanted.lower().replace("**/", "*"))


def label(path: Path, folder: Path) -> str:
    """A path as it is stored: relative to the settings, so that their folder can be moved."""
    path, folder = path.resolve(), folder.resolve()
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def identify(path: Path, folder: Path) -> File:
    """The file as it is now."""
    with path.open("rb") as opened:
        digest = hashlib.file_digest(opened, "sha256").hexdigest()
        return File(label(path, folder), digest, opened.tell())


def continues(path: Path, earlier: File) -> bool:
    """Whether the file begins with all the bytes of an earlier version."""
    with path.open("rb") as opened:
        return hashlib.sha256(opened.read(earlier.size)).hexdigest() == earlier.digest
