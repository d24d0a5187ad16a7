"""The rules on dates and times."""

from replycheck.core.rules.dates import unknown_time, wrong_date

RULES = [wrong_date.RULE, unknown_time.RULE]
