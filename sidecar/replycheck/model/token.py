"""The access token, as a command or a client is given it."""

from replycheck.model.errors import InvalidInputError


def sendable_token(text: str) -> str:
    """Without the white space that a file leaves around it. gRPC's own error for a bad one would quote it."""
    token = text.strip()
    if not (token.isascii() and token.isprintable()):
        raise InvalidInputError("a token is one line of ASCII characters")
    return token
