"""Files that are written whole and together, or not at all."""

import io
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import BinaryIO, TypeAlias

Path: TypeAlias = "str | os.PathLike[str]"

_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _CheckedFile(io.FileIO):
    """Hides its descriptor. Given one, NumPy writes past Python, and loses a last block's error."""

    def fileno(self) -> int:
        raise io.UnsupportedOperation("fileno")

    def sync(self) -> None:
        os.fsync(super().fileno())


@dataclass
class _Draft:
    given: str
    target: str
    temporary: str

    @property
    def backup(self) -> str:
        return self.temporary + ".old"


@contextmanager
def _named(path: str) -> Iterator[None]:
    """Makes an error name the file that the caller asked for."""
    try:
        yield
    except OSError as error:
        error.filename, error.filename2 = path, None
        raise


def _remove(path: str) -> None:
    with suppress(OSError):  # it was never made, or has taken its place
        os.remove(path)


class Drafts:
    """Files that take their places together if the block ends well, and vanish if not."""

    def __init__(self) -> None:
        self._drafts: list[_Draft] = []
        self._files: list[tuple[str, io.BufferedWriter]] = []
        self._cleanup = ExitStack()
        self._is_committing = False
        self._signal: int | None = None

    def __enter__(self) -> "Drafts":
        if threading.current_thread() is threading.main_thread():
            usual = dict.fromkeys(_ENDING_SIGNALS, signal.SIG_DFL)
            for number, handler in (usual | {signal.SIGINT: signal.default_int_handler}).items():
                if signal.getsignal(number) == handler:
                    signal.signal(number, self._on_signal)
                    self._cleanup.callback(signal.signal, number, handler)
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self._cleanup:
            if failure is None:
                self._finish_writing()
                self._commit()
        if self._signal is not None:
            signal.raise_signal(self._signal)

    def open(self, path: Path) -> BinaryIO:
        given = os.fspath(path)
        with _named(given):
            # A pipe or a device must stay one.
            is_stream = os.path.exists(given) and not os.path.isfile(given)
            raw = _CheckedFile(given, "w") if is_stream else self._open_draft(given)
        self._cleanup.callback(raw.close)  # drops what is still buffered
        self._files.append((given, io.BufferedWriter(raw)))
        return self._files[-1][1]

    def _open_draft(self, given: str) -> _CheckedFile:
        target = os.path.realpath(given)
        name = f".covey-{os.urandom(8).hex()}.tmp"
        draft = _Draft(given, target, os.path.join(os.path.dirname(target), name))
        self._cleanup.callback(_remove, draft.temporary)
        self._cleanup.callback(_remove, draft.backup)
        raw = _CheckedFile(draft.temporary, "x")
        if os.path.exists(target):
            os.chmod(draft.temporary, os.stat(target).st_mode)
        self._drafts.append(draft)
        return raw

    def _on_signal(self, number: int, _: object) -> None:
        """Leaves by an exception, so that the drafts are removed; but not between two renames."""
        if self._is_committing:
            self._signal = number
            return
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)

    def _finish_writing(self) -> None:
        drafted = {draft.given for draft in self._drafts}
        for given, file in self._files:
            with _named(given):
                file.flush()
                if given in drafted and isinstance(file.raw, _CheckedFile):
                    file.raw.sync()
                file.close()

    def _commit(self) -> None:
        self._is_committing = True
        with ExitStack() as undo:
            for draft in self._drafts:
                with _named(draft.given):
                    is_new = not os.path.exists(draft.target)
                    if not is_new and draft is not self._drafts[-1]:
                        _keep_backup(draft, undo)
                    os.replace(draft.temporary, draft.target)
                if is_new:
                    undo.callback(_remove, draft.target)
            undo.pop_all()


def _keep_backup(draft: _Draft, undo: ExitStack) -> None:
    try:
        os.link(draft.target, draft.backup)
    except OSError:  # some file systems have no links
        os.replace(draft.target, draft.backup)
    undo.callback(os.replace, draft.backup, draft.target)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """One file that takes the place of `path` if the block ends well."""
    with Drafts() as drafts:
        yield drafts.open(path)
