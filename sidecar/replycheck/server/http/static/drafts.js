// The files that were opened. A draft with edits stays until it is saved or discarded, whichever file is open.
import { asWritten } from "./files.js";
import { fileName } from "./kinds.js";

const drafts = new Map(); // by file name

class Draft {
  base = null; // the text that the edits began from; null if there was no file
  latest = null; // the file as last read
  text = null;
  isUnreadable = false;
  wasSaved = false;
  report = null; // on the latest attempt to write it; see reports.js

  constructor({ kind, name }) {
    Object.assign(this, { kind, name });
  }

  get isEdited() {
    return this.text !== this.base;
  }

  /** Someone else deleted the file, and its text is still shown. */
  get isGone() {
    return this.latest === null && this.text !== null;
  }

  type(text) {
    Object.assign(this, { text, wasSaved: false });
    if (!this.isEdited && !this.isGone) this.discard(); // the file may have changed since the edits began
  }

  discard() {
    Object.assign(this, { base: this.latest, text: this.latest, report: null });
  }

  /** `typed` is in the file now, and what was typed since stays. */
  saved(typed) {
    const text = asWritten(typed);
    Object.assign(this, { base: text, latest: text, text: this.text === typed ? text : this.text, wasSaved: true, report: null });
  }

  read({ text, isUnreadable = false }) {
    Object.assign(this, { latest: text, isUnreadable });
    const { unanswered } = this.report ?? {};
    if (unanswered !== undefined && asWritten(unanswered) === text) this.saved(unanswered);
    else if (text === null) this.wasSaved = false;
    else if (!this.isEdited && text !== this.base) Object.assign(this, { base: text, text, wasSaved: false });
  }
}

export function draftOf(file) {
  if (!drafts.has(fileName(file))) drafts.set(fileName(file), new Draft(file));
  return drafts.get(fileName(file));
}

export const editedDrafts = () => [...drafts.values()].filter((draft) => draft.isEdited);

addEventListener("beforeunload", (event) => {
  if (editedDrafts().length) event.preventDefault();
});
