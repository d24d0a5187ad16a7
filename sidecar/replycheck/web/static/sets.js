// Reading and writing a banword set without overwriting someone else's change. A text of null is no set.
import { call } from "./api.js";

const ATTEMPTS = 10;
const RELOAD_MS = 300; // the sidecar notices an edit of its folder a moment later

export class Conflict extends Error {
  constructor(theirs) {
    super("the set changed");
    this.theirs = theirs;
  }
}

export async function readSet(name) {
  const { banwordSets, configRevision } = await call("GetStatus");
  if (!banwordSets.some((set) => set.name === name)) return { text: null, configRevision };
  const answer = await call("GetBanwordSet", { name });
  return { ...answer, text: answer.text.replace(/\r\n?/g, "\n") }; // as a textarea has it
}

/** The revision covers the whole folder, so only a set that is no longer `base` is a Conflict. */
export async function writeSet(name, base, text) {
  for (let attempt = 1; ; attempt++) {
    const { text: current, configRevision: expectedRevision } = await readSet(name);
    if (current === text) return {};
    if (current !== base) throw new Conflict(current);
    try {
      if (text === null) return await call("DeleteBanwordSet", { name, expectedRevision });
      return await call("PutBanwordSet", { name, text, expectedRevision });
    } catch (error) {
      if (error.status !== "ABORTED" || attempt === ATTEMPTS) throw error;
      await new Promise((resolve) => setTimeout(resolve, RELOAD_MS));
    }
  }
}
