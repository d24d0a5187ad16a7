"""Server-sent events, read from bytes that may be cut anywhere."""

_BOM = b"\xef\xbb\xbf"


class EventParser:
    def __init__(self) -> None:
        self._buffer = bytearray()
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The data of each event that this chunk completes. An empty chunk ends the stream."""
        if not chunk:
            chunk = b"\n\n"
        elif self._after_cr or b"\r" in chunk:
            chunk, self._after_cr = chunk.removeprefix(b"\n") if self._after_cr else chunk, chunk.endswith(b"\r")
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        buffer = self._buffer
        buffer += chunk
        if (end := buffer.rfind(b"\n\n", max(0, len(buffer) - len(chunk) - 1))) < 0:
            return []
        events = bytes(buffer[:end]).split(b"\n\n")
        del buffer[: end + 2]
        return [data for event in events if (data := _data(event))]


def _data(event: bytes) -> bytes:
    if event.startswith(b"data: ") and b"\n" not in event:
        return event[6:].strip()
    lines = event.removeprefix(_BOM).split(b"\n")
    return b"\n".join(line[5:].removeprefix(b" ") for line in lines if line.startswith(b"data:")).strip()
