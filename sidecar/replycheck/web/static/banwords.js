// The list of banword sets and their editor.
import { confirmed } from "./confirm.js";
import { byId, draw, el, fill, keyed, setText } from "./dom.js";
import { empty, notice } from "./parts.js";
import { Conflict, readSet, writeSet } from "./sets.js";
import { onState, refresh, state } from "./state.js";
import { count, dotted, size } from "./words.js";

const area = byId("set-text");
const naming = byId("naming");

// By name: {name, base, text}, where `base` is the file as last read, or null if there is none.
// A draft with edits stays until it is saved or discarded, whichever set is open.
const drafts = new Map();
let openName = null;
let readAt = ""; // the revision at which the open set was read
let reading = 0;
let isWriting = false;

const isEdited = (draft) => draft !== undefined && draft.text !== draft.base;
const tell = (...content) => fill(byId("set-notice"), content);

function listed(sets) {
  if (!sets.length) return empty("No banword sets", "A set lists the words and phrases that a reply must never hold.");
  return sets.map(({ name, facts, isOpen, unsaved }) => {
    const button = el("button.set", { ariaPressed: String(isOpen), onclick: () => open(name) });
    return keyed(name, fill(button, el("bdi", name), el("span.quiet", facts), unsaved && el("span.unsaved", "unsaved")));
  });
}

function render() {
  const { banwordSets, readOnly } = state.status;
  const facts = new Map(banwordSets.map(({ name, lines, bytes }) => [name, dotted(count(lines, "line"), size(bytes))]));
  for (const draft of drafts.values()) if (isEdited(draft) && !facts.has(draft.name)) facts.set(draft.name, "no file");
  const sets = [...facts].map(([name]) => ({ name, facts: facts.get(name), isOpen: name === openName, unsaved: isEdited(drafts.get(name)) }));
  draw(byId("set-list"), sets, listed);

  const draft = drafts.get(openName);
  byId("new-set").disabled = Boolean(readOnly);
  if (readOnly) naming.hidden = true;
  byId("editor").hidden = !draft;
  if (!draft) return;
  if (area.value !== draft.text) area.value = draft.text;
  Object.assign(area, { readOnly: Boolean(readOnly), ariaLabel: `Lines of ${draft.name}` });
  byId("save-set").disabled = Boolean(readOnly) || isWriting || !isEdited(draft);
  byId("discard-set").disabled = isWriting || !isEdited(draft);
  byId("delete-set").disabled = Boolean(readOnly) || isWriting || draft.base === null;
  setText(byId("set-state"), isWriting ? "Saving…" : isEdited(draft) ? "Unsaved" : draft.wasSaved ? "Saved" : "");
}

async function read() {
  const [name, mine] = [openName, ++reading];
  readAt = state.status.configRevision;
  try {
    const { text } = await readSet(name);
    if (mine !== reading || isEdited(drafts.get(name))) return;
    if (text === null) close(name);
    else if (text !== drafts.get(name)?.text) drafts.set(name, { name, base: text, text });
  } catch (error) {
    if (mine !== reading) return;
    readAt = "";
    if (!drafts.has(name)) tell(notice("bad", "The set could not be read", error.message));
  }
  render();
}

function open(name) {
  openName = name;
  tell();
  render();
  read();
}

function close(name) {
  drafts.delete(name);
  if (openName === name) openName = null;
}

function selectLine(name, line) {
  if (name !== openName) open(name);
  const lines = area.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  area.focus();
  area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  area.scrollTop = (line - 3) * parseFloat(getComputedStyle(area).lineHeight);
}

/** "NAME.banwords.txt:3: why" becomes a button that leads to line 3. */
function problems(name, message) {
  return message.split("\n").map((problem) => {
    const [, line, why] = problem.split(`${name}.banwords.txt:`)[1]?.match(/^(\d+): (.*)/) ?? [];
    return line ? el("p", el("button.link", { onclick: () => selectLine(name, Number(line)) }, `Line ${line}`), `: ${why}`) : problem;
  });
}

function conflict(draft, theirs) {
  const overwrite = () => save(Object.assign(draft, { base: theirs }));
  return notice(
    "warn",
    `Not saved: ${draft.name} was ${theirs === null ? "deleted" : draft.base === null ? "created" : "changed"} elsewhere`,
    "Your edits are still in the editor.",
    theirs !== null && el("details", el("summary", "Their version"), el("pre", theirs)),
    el("div.actions", el("button", { onclick: overwrite }, "Save mine anyway"), el("button", { onclick: () => discard(draft) }, "Keep theirs")),
  );
}

async function writing(work) {
  if (isWriting) return;
  isWriting = true;
  reading++; // a read in flight is about to be out of date
  tell();
  render();
  await work();
  isWriting = false;
  readAt = "";
  await refresh();
  // The button that had the focus is disabled or gone by now.
  if (document.activeElement === document.body) (byId("editor").hidden ? byId("new-set") : area).focus({ preventScroll: true });
}

function save(draft) {
  return writing(async () => {
    const typed = draft.text;
    const text = typed && !typed.endsWith("\n") ? `${typed}\n` : typed; // as the sidecar writes it
    try {
      const { warnings = [] } = await writeSet(draft.name, draft.base, text);
      Object.assign(draft, { base: text, text: draft.text === typed ? text : draft.text, wasSaved: true });
      if (warnings.length) tell(notice("warn", "Saved, with warnings", problems(draft.name, warnings.join("\n"))));
    } catch (error) {
      if (error instanceof Conflict) tell(conflict(draft, error.theirs));
      else tell(notice("bad", `${draft.name} was not saved`, problems(draft.name, error.message)));
    }
  });
}

async function discard({ name }) {
  if (!(await confirmed(`Discard your edits to ${name}?`, "They were not saved, and cannot be brought back.", "Discard"))) return;
  drafts.delete(name);
  open(name);
}

async function remove({ name, base }) {
  const text = `${name}.banwords.txt is removed from the folder, and its lines stop being banned at once. There is no undo.`;
  if (!(await confirmed(`Delete ${name}?`, text, "Delete"))) return;
  await writing(async () => {
    try {
      await writeSet(name, base, null);
      close(name);
    } catch (error) {
      const cause = error instanceof Conflict ? "It was changed elsewhere; look at it again first." : error.message;
      tell(notice("bad", `${name} was not deleted`, cause));
    }
  });
}

/** The file is written at once, so that a bad name shows before any line is typed. */
function create(name) {
  return writing(async () => {
    try {
      if (drafts.has(name) && isEdited(drafts.get(name))) throw new Conflict();
      if ((await readSet(name)).text !== null) throw new Conflict();
      await writeSet(name, null, "");
      drafts.set(name, { name, base: "", text: "" });
      openName = name;
      naming.hidden = true;
    } catch (error) {
      tell(notice("bad", "The set was not created", error instanceof Conflict ? `${name} exists already.` : error.message));
    }
  });
}

area.oninput = () => {
  drafts.get(openName).text = area.value;
  render();
};
byId("save-set").onclick = () => save(drafts.get(openName));
byId("discard-set").onclick = () => discard(drafts.get(openName));
byId("delete-set").onclick = () => remove(drafts.get(openName));
byId("new-set").onclick = () => {
  naming.hidden = false;
  naming.reset();
  byId("set-name").focus();
};
byId("cancel-naming").onclick = () => {
  naming.hidden = true;
  byId("new-set").focus();
};
naming.onsubmit = (event) => {
  event.preventDefault();
  create(byId("set-name").value.trim());
};
addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some(isEdited)) event.preventDefault();
});

onState(({ status, lost }) => {
  if (!status) return;
  if (openName === null) [openName, readAt] = [status.banwordSets[0]?.name ?? null, ""];
  if (openName !== null && readAt !== status.configRevision && !lost && !isWriting) read();
  render();
});
