// Plays the calls in its argument with the Vercel AI SDK, and prints what the person got.
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

async function play({ url, instructions, question, stream, slots }) {
  const openai = createOpenAI({ baseURL: url });
  const texts = [];
  const days = [];
  const request = {
    // The provider's own default is the Responses API.
    model: process.argv[3] === "default" ? openai("scripted") : openai.chat("scripted"),
    system: instructions,
    prompt: question,
    tools: {
      free_slots: tool({ inputSchema: z.object({ day: z.string() }), execute: ({ day }) => (days.push(day), slots) }),
    },
    stopWhen: stepCountIs(3),
  };
  if (stream) {
    for await (const part of streamText({ ...request, onError() {} }).fullStream) {
      if (part.type === "error") throw part.error;
      if (part.type === "text-delta") texts.push(part.text);
    }
  } else {
    texts.push(...(await generateText(request)).steps.map((step) => step.text));
  }
  return { texts: texts.filter(Boolean), days };
}

function refusal({ lastError, ...error }) {
  const { statusCode, data } = lastError ?? error;
  return { status: statusCode, code: data?.error.code ?? JSON.stringify(error), message: data?.error.message };
}

const outcomes = [];
for (const call of JSON.parse(process.argv[2])) outcomes.push(await play(call).catch(refusal));
console.log(JSON.stringify(outcomes));
