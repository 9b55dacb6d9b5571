"""Keep the progress bars of `transformers` from crowding out what matters."""

from collections.abc import Iterator
from contextlib import contextmanager

from transformers.utils.logging import set_tqdm_hook


@contextmanager
def bars_only_after(seconds: float = 3) -> Iterator[None]:
    earlier = set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"delay": seconds}))
    try:
        yield
    finally:
        set_tqdm_hook(earlier)
