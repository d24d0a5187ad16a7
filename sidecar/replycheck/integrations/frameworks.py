"""No framework is a dependency of ours."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing(requirement: str) -> Iterator[None]:
    """Around a framework's imports, which also fail in a release that is too old."""
    try:
        yield
    except ImportError as error:
        raise ImportError(f"this integration needs its framework: pip install '{requirement}' ({error})") from error
