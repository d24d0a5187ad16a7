"""Long work in a thread, beside the event loop."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCH_INTERVAL_SECONDS = 0.0002
_COMPILING = threading.Lock()  # or one thread would take another's short interval for the usual one


@contextmanager
def sharing_the_interpreter() -> Iterator[None]:
    """A call needs the GIL several times, and by default would wait 5 ms for it each time.

    Only while compiling: the short timers cost every round trip about 10 µs.
    """
    with _COMPILING:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
        try:
            yield
        finally:
            sys.setswitchinterval(usual)
