"""Whether the conversation has given the agent a reason to say the same words again."""

from replycheck.core.context.conversation import Conversation
from replycheck.core.languages import repetition
from replycheck.core.languages.courtesies import is_courteous
from replycheck.core.model.context import Role
from replycheck.core.text import Counter, Scan

_TURNS_READ = 6
_CHARACTERS_READ = 2_000  # of each side of a turn
_MAX_FORMULA_WORDS = 25


def _last_turns(conversation: Conversation) -> list[tuple[str, str]]:
    """What the person wrote and what the agent then answered, the latest first. The first is the turn under way."""
    turns = [("", "")]
    for role, text, _ in reversed(conversation.context.history):
        heard, said = turns[-1]
        if role is Role.PERSON:
            turns[-1] = f"{text[:_CHARACTERS_READ]}\n{heard}"[:_CHARACTERS_READ], said
        elif role is Role.AGENT:
            if heard:
                if len(turns) == _TURNS_READ:
                    break
                turns.append(("", ""))
                heard = said = ""
            turns[-1] = heard, f"{text[:_CHARACTERS_READ]}\n{said}"[:_CHARACTERS_READ]
    return turns


def _has_new_call(conversation: Conversation) -> bool:
    """Whether this turn has a call that no earlier one had, with the same arguments and result."""
    calls, latest = conversation.calls or (), conversation.calls_of_turn
    earlier = {(each.name, each.arguments, each.result) for each in calls[: len(calls) - len(latest)]}
    return any((each.name, each.arguments, each.result) not in earlier for each in latest)


def has_reason_to_resend(conversation: Conversation, text: str, copy: str) -> bool:
    """Whether a bubble may hold `copy`, which the agent wrote in an earlier turn."""
    turns, wording = _last_turns(conversation), repetition.wording_of(copy)[: _CHARACTERS_READ // 2]
    was_said = [wording in repetition.wording_of(said) for _, said in turns]
    if was_said[0] or not (heard := turns[0][0].strip()):
        return False
    is_short, holds_facts = Scan(copy).count(Counter.WORDS) <= _MAX_FORMULA_WORDS, repetition.holds_facts(copy)
    # A long account of the same facts, or of another failure, is no report of a new action.
    calls = conversation.calls_of_turn
    reports_a_call = bool(calls) and (is_short or not (holds_facts or calls[-1].failed))
    if reports_a_call and _has_new_call(conversation):
        return True
    if repetition.complains(heard) or (sum(was_said) > 1 and repetition.shows_confusion(copy)):
        return False
    in_a_row = [*was_said[1:], False].index(False)
    if calls:
        return reports_a_call and in_a_row < 2
    is_formula = is_short and not holds_facts
    if not in_a_row:
        return is_formula and bool(conversation.profile.persona.disclosed)
    request = repetition.request_in(text[:_CHARACTERS_READ])
    is_a_request = request and (is_formula or 2 * len(request) > len(text))
    if in_a_row == 1 and is_a_request and not repetition.answers(heard, request):
        return True
    if not is_formula or repetition.wording_of(heard) == repetition.wording_of(turns[1][0]):
        return False
    if repetition.tells_an_outcome(copy) and (in_a_row == 1 or repetition.follows_up(heard)):
        return True
    if request:
        return False
    return in_a_row == 1 and (repetition.follows_up(heard) or (is_courteous(Scan(copy)) and is_courteous(Scan(heard))))
