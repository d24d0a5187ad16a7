"""LiteLLM's generic guardrail API."""

from starlette.routing import Route

from replycheck.web.backend import Backend


def routes(backend: Backend) -> list[Route]:
    return []
