"""A result that is too long to be searched on every turn vouches for the same values as a short one."""

import json

import pytest

from replycheck import Checker
from replycheck.core.context.readings import MAX_VERBATIM

CHECKER = Checker()
REPLY = "Your order K70003 costs ${} and is delivered on {} at {}."


@pytest.mark.parametrize("count", [10, 400])
@pytest.mark.parametrize(
    ("reply", "quotes"),
    [
        (REPLY.format("23.57", "May 12", "14:30"), []),
        (REPLY.format("23.57", "May 12, 2026", "2:30 pm").replace("K7", "k7"), []),
        (REPLY.format("23.57", "May 12", "14:30").replace("K70003", "K90003"), ["K90003"]),
        (REPLY.format("23.11", "June 12", "16:45"), ["$23.11", "16:45", "June 12"]),
        (REPLY.format("23.57", "May 12, 2027", "14:30"), ["May 12, 2027"]),
    ],
)
def test_its_values_are_known_and_no_others(count, reply, quotes):
    orders = [
        {"order_id": f"K{70_000 + each}", "price": round(20.57 + each, 2), "delivery": "2026-05-12T14:30:00"}
        for each in range(count)
    ]
    result = json.dumps(orders)
    assert (len(result) > MAX_VERBATIM) == (count == 400)
    call = {"id": "c1", "type": "function", "function": {"name": "list_orders", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Where is my order?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": result},
    ]
    assert sorted({each.quote for each in CHECKER.turn(messages=messages).check(reply)}) == quotes
