"""Writing a result without ever leaving half a file, or harming what is not ours to replace."""

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from tda_embed.errors import InputError


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace a regular file in one step, or leave it as it was. A pipe or a device is written into."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if (descriptor := standard_stream(path)) is not None:
            sys.stdout.flush()
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
        elif _is_stream(Path(path)):
            with open(path, "ab") as stream:
                stream.write(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def standard_stream(path: str | os.PathLike[str]) -> int | None:
    """1 or 2, if the path is where standard output or standard error goes."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def _is_stream(path: Path) -> bool:
    """/dev/fd/3 may lead to a regular file, but one that the shell has opened and goes on using."""
    return path.exists() and (not path.is_file() or path.parent.resolve() == Path("/dev/fd").resolve())


def _replace(target: Path, data: bytes) -> None:
    draft = target.parent / f".{uuid4().hex}.tmp"
    try:
        with draft.open("xb") as file:
            if target.exists():  # before the content goes in, since the old file may be private
                _copy_permissions(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(target: Path, draft: Path) -> None:
    if not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    old = target.stat()
    if sys.platform != "win32":
        with suppress(PermissionError):  # only root may give a file away
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    draft.chmod(stat.S_IMODE(old.st_mode))
