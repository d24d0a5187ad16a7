// A V2 engine: each bubble is checked as it is written.

import { credentials, loadPackageDefinition, Metadata } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import type { ProtoGrpcType } from "./generated/replycheck.js";
import type { Context } from "./generated/replycheck/v1/Context.js";
import type { Finding__Output as Finding } from "./generated/replycheck/v1/Finding.js";
import type { ReplyCheckServiceClient as Client } from "./generated/replycheck/v1/ReplyCheckService.js";
import type { ReviewRequest } from "./generated/replycheck/v1/ReviewRequest.js";
import type { ReviewResponse__Output as ReviewResponse } from "./generated/replycheck/v1/ReviewResponse.js";
import type { Verdict__Output as Verdict } from "./generated/replycheck/v1/Verdict.js";

export interface Writer {
  /** The next bubble, or null when the reply is complete. `feedback` goes into the model's prompt. */
  write(accepted: readonly string[], feedback: string): Promise<string | null>;
  /** Told of each finding, with the words at fault. */
  onFinding?(finding: Finding, words: string): void;
}

export function connect(protoFile: string, address: string): Client {
  // The same options as in `npm run types`, or the types would not describe the messages.
  const definition = loadSync(protoFile, { enums: String, defaults: true, oneofs: true });
  const { replycheck } = loadPackageDefinition(definition) as unknown as ProtoGrpcType;
  return new replycheck.v1.ReplyCheckService(address, credentials.createInsecure());
}

/** JavaScript counts UTF-16 units. `start` and `end` count code points, and drift after each emoji. */
export function wordsAt(text: string, { span }: Finding): string {
  return span ? text.slice(span.startUtf16, span.endUtf16) : "";
}

/** `bubbles` is empty unless the verdict is SEND. Rejects with the gRPC error if the call fails. */
export async function reply(
  client: Client,
  context: Context,
  writer: Writer,
  token?: string,
): Promise<{ verdict: Verdict; bubbles: string[] }> {
  const metadata = new Metadata();
  if (token) metadata.set("authorization", `Bearer ${token}`);
  const stream = client.Review(metadata, { deadline: Date.now() + 300_000 });
  stream.on("error", () => {}); // `ask` throws it; with no listener, Node would end the process
  const events: AsyncIterator<ReviewResponse> = stream[Symbol.asyncIterator]();

  // Skips link and judgment events, and any that a later version adds.
  async function ask<K extends "opened" | "bubble" | "verdict">(request: ReviewRequest, kind: K) {
    stream.write(request);
    for (let event = await events.next(); !event.done; event = await events.next()) {
      const answer = event.value[kind];
      if (answer) return answer;
    }
    throw new Error(`the stream ended with no ${kind}`);
  }

  try {
    let accepted: string[] = [];
    let feedback = "";
    let { verdict } = await ask({ open: { context } }, "opened"); // HANDOFF comes here
    while (!verdict) {
      const text = await writer.write(accepted, feedback);
      if (text !== null) {
        const result = await ask({ bubble: { text } }, "bubble");
        for (const each of result.findings) writer.onFinding?.(each, wordsAt(text, each));
        if (result.accepted) accepted.push(text);
        ({ feedback, verdict } = result); // DROP and too many refusals come here
        continue;
      }
      const pass = await ask({ finish: {} }, "verdict");
      for (const each of pass.findings) writer.onFinding?.(each, wordsAt(accepted[each.bubble ?? 0] ?? "", each));
      if (pass.outcome === "OUTCOME_REVISE") [accepted, feedback] = [[], pass.feedback]; // the reply is empty again
      else verdict = pass;
    }
    return { verdict, bubbles: verdict.outcome === "OUTCOME_SEND" ? accepted : [] };
  } finally {
    stream.end(); // before a final verdict, this abandons the reply
    void events.next().catch(() => {}); // read on to the status, which frees the call
  }
}
