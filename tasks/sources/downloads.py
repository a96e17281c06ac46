"""Files at a URL, copied to a folder so that they can be read, accepted and forgotten like others.

A file is downloaded again only if its size, time or tag has changed.
"""

import filecmp
import glob
import os
import re
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from regimewatch.tasks.errors import InputError, faults_of
from regimewatch.tasks.reader import limits
from regimewatch.tasks.sources import base
from regimewatch.tasks.sources.base import Unavailable
from regimewatch.tasks.sources.folders import is_export
from regimewatch.tasks.sources.secrets import revealed

FOLDER = ".downloads"  # beside the settings; hidden, so that no pattern of local files finds it

_PACKAGES = {"s3": "s3fs", "gs": "gcsfs", "gcs": "gcsfs", "az": "adlfs", "abfs": "adlfs"}
_TIMES = ("LastModified", "last_modified", "mtime", "updated")


def is_url(pattern: str) -> bool:
    """Whether a pattern is a URL, or a variable that holds one."""
    return "://" in pattern or pattern.startswith("${")


def copies(pattern: str, folder: Path) -> list[Path]:
    """The URL's files as they were last downloaded."""
    return [path for path in _home(pattern, folder).rglob("[!.]*") if path.is_file()]


def _home(pattern: str, folder: Path) -> Path:
    """The folder for a URL's files. Its name gives nothing of the URL away."""
    return folder / FOLDER / sha256(pattern.encode()).hexdigest()[:8]


def download(pattern: str, folder: Path) -> None:
    """Bring the copies up to date. Errors hold no part of the URL."""
    url = revealed(pattern)
    scheme = url.partition("://")[0] if "://" in url else "file"
    try:
        return _copy(url, scheme, _home(pattern, folder))
    except InputError:
        raise
    except ImportError:
        package = _PACKAGES.get(scheme, f"fsspec[{scheme}]")
        error = InputError(
            f"Files at {scheme}:// need another package. Install {package} with pip."
        )
    except Exception as failure:  # each file system has its own errors
        error = _explain(failure, scheme)
    raise error  # outside the handlers, so that it is not chained to one that holds the URL


def _explain(failure: Exception, scheme: str) -> InputError:
    cause = failure.__cause__ or failure  # over HTTP, any failure is passed on as "not found"
    status, name = getattr(cause, "status", None), type(cause).__name__
    if isinstance(failure, PermissionError) or status in (401, 403) or "Credential" in name:
        return InputError(f"Access to the files at {scheme}:// is denied. Check the credentials.")
    if isinstance(failure, FileNotFoundError) and not (
        "Connect" in name or "Timeout" in name or (status or 0) >= 429
    ):
        return InputError(f"There is nothing at this {scheme}:// URL.")
    if isinstance(failure, ValueError):
        return InputError("files is not a URL that fsspec can open.")
    return Unavailable(f"The files at {scheme}:// could not be fetched ({name}).")


def _copy(url: str, scheme: str, home: Path) -> None:
    import fsspec

    system, path = fsspec.core.url_to_fs(url, skip_instance_cache=True, **_options(scheme))
    listed = _listed(system, path, scheme)
    for name, about in listed.items():
        with faults_of(name):
            limits.check_bytes(about.get("size") or 0)
        version = str([about.get(key) for key in ("size", "ETag", "etag", *_TIMES)])
        copy = home / name
        mark = _beside(copy, "version")
        is_current = copy.exists() and mark.exists() and mark.read_text() == version
        if not (is_current and about.keys() & _TIMES):
            _get(system, about, copy)
            mark.write_text(version)
    for copy in list(home.rglob("[!.]*")):
        if copy.is_file() and copy.relative_to(home).as_posix() not in listed:
            copy.unlink()
            _beside(copy, "version").unlink(missing_ok=True)


def _beside(copy: Path, what: str) -> Path:
    return copy.with_name(f".{copy.name}.{what}")


def _options(scheme: str) -> dict[str, Any]:
    if scheme in ("gs", "gcs"):  # left to itself, it would also try a metadata server
        return {"token": os.environ.get("GOOGLE_APPLICATION_CREDENTIALS") or "anon"}
    if scheme in ("http", "https"):
        from aiohttp import ClientTimeout

        patience = ClientTimeout(600, sock_connect=base.TIMEOUT, sock_read=3 * base.TIMEOUT)
        return {"client_kwargs": {"timeout": patience, "trust_env": True}, "block_size": 0}
    return {}


def _listed(system: Any, path: str, scheme: str) -> dict[str, dict[str, Any]]:
    """What is known of each file, by the name of its copy."""
    if scheme in ("http", "https"):  # one file, in whose URL a ? is no pattern
        name = PurePosixPath(urlsplit(path).path).name
        return {_safe(name if is_export(name, "*") else "download.csv"): {"name": path}}
    if glob.escape(path) == path:
        if (about := system.info(path))["type"] != "directory":
            return {_safe(PurePosixPath(path).name): about}
        path = f"{path.rstrip('/')}/*"
    root = re.split(r"[*?\[]", path)[0].rpartition("/")[0]
    found = system.glob(path, detail=True)
    if not found:
        system.info(root.partition("/")[0] or root)  # an empty folder waits, but no missing bucket
    return {
        _safe(name.removeprefix(root)): about
        for name, about in found.items()
        if about["type"] == "file"
        and is_export(PurePosixPath(name).name, path)
        and "/." not in name.removeprefix(root)
    }


def _safe(name: str) -> str:
    """An object's key may hold anything, but its copy has to stay inside the folder."""
    parts = (re.sub(r'^\.|[\\:*?"<>|]', "_", part) for part in name.split("/") if part)
    return "/".join(parts)


def _changed_at(about: dict[str, Any]) -> float | None:
    when = next((about[key] for key in _TIMES if key in about), None)
    if isinstance(when, datetime):
        return when.replace(tzinfo=when.tzinfo or UTC).timestamp()
    return when if isinstance(when, int | float) else None


def _get(system: Any, about: dict[str, Any], copy: Path) -> None:
    """The copy gets the file's own time, which tells whether its last day was over."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    part = _beside(copy, "part")
    with system.open(about["name"], "rb") as remote, part.open("wb") as local:
        while block := remote.read(2**20):
            with faults_of(copy.name):
                limits.check_bytes(local.tell() + len(block))
            local.write(block)
    if (when := _changed_at(about)) is None and copy.exists() and filecmp.cmp(part, copy, False):
        when = copy.stat().st_mtime
    if when is not None:
        os.utime(part, (when, when))
    part.replace(copy)
