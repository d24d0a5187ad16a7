// Against `make run`. Your model takes the place of the drafts.

import { fileURLToPath } from "node:url";
import { connect, reply, type Writer } from "./engine.js";

const proto = fileURLToPath(new URL("../../../proto/replycheck/v1/replycheck.proto", import.meta.url)); // from dist/
const client = connect(proto, process.argv[2] ?? "127.0.0.1:50051");

const drafts = ["Hi 😊 we have a promo today", "Hi 😊", "Would 10 am suit you?"];
const writer: Writer = {
  write: async () => drafts.shift() ?? null,
  onFinding: (finding, words) => console.log(`${finding.code}: ${words}`),
};

const { verdict, bubbles } = await reply(client, { personaId: "nora" }, writer, process.env.REPLYCHECK_TOKEN);
console.log(verdict.outcome, JSON.stringify(bubbles));
client.close();
