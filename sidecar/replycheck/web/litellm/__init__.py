"""LiteLLM's generic guardrail API."""

from replycheck.web.litellm.guardrail import routes

__all__ = ["routes"]
