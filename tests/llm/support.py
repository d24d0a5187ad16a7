import pytest

from replycheck.llm import transport

KEY = "sk-Test-0123456789"


@pytest.fixture(autouse=True)
def quick_retries_and_a_made_up_key(monkeypatch):
    monkeypatch.setattr(transport, "_FIRST_BACKOFF_SECONDS", 0.001)
    monkeypatch.setenv("REPLYCHECK_LLM_API_KEY", KEY)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


def in_turn(*handlers):
    """One handler for each request; the last one stays."""
    left = list(handlers)
    return lambda exchange: (left.pop(0) if len(left) > 1 else left[0])(exchange)


def says(content, *ending, **message):
    return lambda exchange: exchange.complete(content, *ending, **message)


def status(code, body=b"", **headers):
    return lambda exchange: exchange.answer(code, body, **headers)


def hangs(exchange):
    return exchange.hang()
