// Plays drafts through the TypeScript example, and prints what its writer was told and how the reply ended.

import { connect, reply } from "../../examples/typescript/dist/engine.js";

const { proto, address, context, drafts } = JSON.parse(process.argv[2]);
const [slices, prompts] = [[], []];
const writer = {
  async write(accepted, feedback) {
    prompts.push({ accepted: [...accepted], feedback });
    if (drafts.length === 0) throw new Error("the model is down");
    return drafts.shift();
  },
  onFinding: (finding, words) => slices.push([finding.code, words]),
};
const client = connect(proto, address);
const ending = await reply(client, context, writer).catch((error) => ({ error: error.message }));
console.log(JSON.stringify({ ...ending, slices, prompts }));
client.close();
