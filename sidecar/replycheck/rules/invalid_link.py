"""INVALID_LINK: a link that does not answer. The probes find it, at finish."""

from replycheck.languages.messages import translated
from replycheck.model.codes import Code
from replycheck.rules.base import Rule

MESSAGE = translated(
    "invalid_link.message", '"{quote}" does not work ({detail}): remove it, or use another link that you were given'
)

RULE = Rule(Code.INVALID_LINK, "A link that does not answer when it is really requested.")
