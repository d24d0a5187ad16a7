// Plays the calls in its argument with the openai package, and prints what the person got.
import OpenAI from "openai";

async function play({ url, instructions, question, stream, slots }) {
  const client = new OpenAI({ baseURL: url });
  const texts = [];
  const days = [];
  const freeSlots = {
    name: "free_slots",
    parameters: { type: "object", properties: { day: { type: "string" } }, required: ["day"] },
    parse: JSON.parse,
    function: ({ day }) => (days.push(day), slots),
  };
  const runner = client.chat.completions.runTools({
    model: "scripted",
    messages: [
      { role: "system", content: instructions },
      { role: "user", content: question },
    ],
    tools: [{ type: "function", function: freeSlots }],
    stream,
  });
  await runner.on("content", (text) => texts.push(text)).done();
  return { texts, days };
}

const outcomes = [];
for (const call of JSON.parse(process.argv[2])) {
  outcomes.push(await play(call).catch((error) => ({ status: error.status, code: error.code ?? String(error) })));
}
console.log(JSON.stringify(outcomes));
