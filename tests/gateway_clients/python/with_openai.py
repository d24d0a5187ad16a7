"""Plays the calls in its argument with the openai package, and prints what the person got."""

import json
import sys

import openai

DAY = {"type": "object", "properties": {"day": {"type": "string"}}, "required": ["day"]}
TOOLS = [{"type": "function", "function": {"name": "free_slots", "parameters": DAY}}]


def play(url, instructions, question, stream, slots):
    client = openai.OpenAI(base_url=url)
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
    request = {"model": "scripted", "messages": messages, "tools": TOOLS}
    texts, days = [], []
    while True:
        if stream:
            # The package's own accumulator puts the chunks together, so it must accept them.
            with client.chat.completions.stream(**request) as events:
                texts += [each.delta for each in events if each.type == "content.delta" and each.delta]
                message = events.get_final_completion().choices[0].message
        else:
            message = client.chat.completions.create(**request).choices[0].message
            texts += filter(None, [message.content])
        if not message.tool_calls:
            return {"texts": texts, "days": days}
        messages.append(message)
        for call in message.tool_calls:
            days.append(json.loads(call.function.arguments)["day"])
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(slots)})


def outcome(call):
    try:
        return play(**call)
    except openai.APIStatusError as error:
        return {"status": error.status_code, "code": error.code}


print(json.dumps([outcome(call) for call in json.loads(sys.argv[1])]))
