"""Keep a second process out of a folder."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

log = logging.getLogger(__name__)


@contextmanager
def lock_if_free(file: Path) -> Iterator[bool]:
    """Gives False if another process holds the lock."""
    with ExitStack() as held:
        is_free = True
        try:  # the soft kind of lock would outlive a killed job, and shut out its successor
            held.enter_context(FileLock(file, timeout=0, fallback_to_soft=False))
        except Timeout:
            is_free = False
        except OSError:
            log.warning("%s cannot be locked; take care to start this only once at a time", file.parent)
        yield is_free
