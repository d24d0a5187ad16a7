"""INVALID_LINK: a link that does not answer. The probes find it, at finish."""

from replycheck.model.codes import Code
from replycheck.model.wording import Wording
from replycheck.rules.base import Rule

MESSAGE = Wording(
    en='"{quote}" does not work ({detail}): remove it, or use another link that you were given',
    fr="« {quote} » ne fonctionne pas ({detail}) : retire-le, ou utilise un autre lien fourni",
    ru="Ссылка «{quote}» не работает ({detail}): убери её или возьми другую из тех, что тебе дали",
)

RULE = Rule(Code.INVALID_LINK, "A link that does not answer when it is really requested.")
