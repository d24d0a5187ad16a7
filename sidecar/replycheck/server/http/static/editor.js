// The editor of banword sets, personas and rules.
import { confirmed } from "./confirm.js";
import { byId, el, isInSight, setText } from "./dom.js";
import { draftOf } from "./drafts.js";
import { asWritten, Conflict, readFile, writeFile } from "./files.js";
import { asBroken, fileName, isInForce, KINDS, PERSONAS } from "./kinds.js";
import { showLimits } from "./limits.js";
import { filesOf, showListing } from "./listing.js";
import { brokenReport, failureReport, goneReport, saveReport, showReport, warningReport } from "./reports.js";
import { onState, state } from "./state.js";
import { clearError, showError } from "./tray.js";

const [card, naming, reportArea] = ["files", "naming", "file-notice"].map(byId);

let area = byId("file-text");
let inArea = null; // the draft that was typed in it
let kind = KINDS[0];
let draft = null; // the open one
const lastOpened = new Map(); // by kind: a name
let cardReport = null; // one that belongs to no draft
let readAt = ""; // the state of the folder at which the open file was read
let reading = 0;
let isWriting = false;

const folderState = () => state.status.configRevision + state.status.lastReloadError;

function progress() {
  if (isWriting) return "Saving…";
  if (draft.isGone) return "Deleted elsewhere";
  if (draft.isEdited) return draft.latest === draft.base ? "Unsaved" : "Unsaved, and changed elsewhere";
  return draft.wasSaved ? "Saved" : "";
}

function whyLimitsAreLocked() {
  if (state.status.readOnly) return "The folder is read-only.";
  if (state.status.lastReloadError) return "These limits are in force. They can be changed once the folder loads.";
  return draft.isEdited ? "Save or discard the text to use these fields." : "";
}

/** A browser's undo history outlives a change of `value`, so a text that was not typed gets a new textarea. */
function showText() {
  const isSameFile = inArea === draft;
  if (isSameFile && area.value === draft.text) return;
  const old = area;
  const { scrollTop, selectionStart, selectionEnd } = old;
  const hadFocus = document.activeElement === old;
  area = Object.assign(old.cloneNode(), { value: draft.text, oninput: typed });
  inArea = draft;
  old.replaceWith(area);
  area.setSelectionRange(...(isSameFile ? [selectionStart, selectionEnd] : [0, 0]));
  if (!isSameFile) return;
  if (hadFocus) area.focus({ preventScroll: true });
  area.scrollTop = scrollTop;
}

function typed({ target }) {
  if (target !== area || inArea !== draft) return;
  draft.type(area.value);
  cardReport = null;
  render();
}

function render() {
  const { status } = state;
  const readOnly = Boolean(status.readOnly);
  const isShown = draft !== null && draft.text !== null;
  showListing(status, kind, draft?.name, open);
  if (isShown && kind === PERSONAS && isInForce(draft, status)) showLimits(draft.name, whyLimitsAreLocked());
  else showLimits(null, "");
  const report = cardReport ?? (isShown ? (draft.report ?? goneReport(draft) ?? brokenReport(draft, status)) : null);
  showReport(reportArea, report, cardReport ? null : draft, { goToLine, overwrite, discard });
  setText(byId("new-file"), `New ${kind.noun}`);
  byId("new-file").disabled = readOnly;
  if (readOnly) naming.hidden = true;
  byId("editor").hidden = !isShown;
  if (!isShown) return;
  showText();
  Object.assign(area, { readOnly, ariaLabel: `Lines of ${draft.name}`, placeholder: kind.placeholder });
  byId("save-file").disabled = readOnly || isWriting || !(draft.isEdited || draft.isGone);
  byId("discard-file").disabled = isWriting || !draft.isEdited;
  byId("delete-file").disabled = readOnly || isWriting || draft.latest === null;
  setText(byId("file-state"), progress());
}

async function read() {
  const mine = ++reading;
  readAt = folderState();
  try {
    const file = await readFile(draft);
    if (mine !== reading) return;
    draft.read(file);
    if (draft.report?.holdsAt && draft.report.holdsAt !== readAt) draft.report = null;
    if (cardReport?.isOfReading) cardReport = null;
  } catch (error) {
    if (mine !== reading) return;
    readAt = "";
    if (!state.lost) cardReport = { tone: "bad", title: `${draft.name} could not be read`, message: error.message, isOfReading: true };
  }
  render();
}

/** With no name, or that of a file that is gone, it takes the first of the kind. The text on show is never swapped for another's. */
async function choose(name) {
  const names = filesOf(kind, state.status).map((each) => each.name);
  const isOnShow = draft?.kind === kind && draft.name === name && draft.text !== null;
  const chosen = isOnShow || names.includes(name) ? name : names[0];
  lastOpened.set(kind, chosen);
  draft = chosen === undefined ? null : draftOf({ kind, name: chosen });
  reading++;
  if (draft) await read();
}

function open(newKind, name = lastOpened.get(newKind)) {
  [kind, cardReport, naming.hidden] = [newKind, null, true];
  choose(name);
  render();
}

export function showFile(file) {
  open(file.kind, file.name);
  card.scrollIntoView();
  card.focus({ preventScroll: true });
}

function goToLine(line) {
  const lines = area.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  area.focus();
  area.setSelectionRange(start, start + lines[line - 1].length);
  area.scrollTop = (line - 3) * parseFloat(getComputedStyle(area).lineHeight);
}

/** A long list takes a while to save, and the operator may be elsewhere by then. */
function pointOut(file, report) {
  const isAtHand = report === cardReport || file === draft;
  if (isAtHand && isInSight(card)) return reportArea.scrollIntoView({ block: "nearest" });
  const show = () => {
    clearError();
    if (!isAtHand) open(file.kind, file.name);
    card.scrollIntoView({ block: "end" });
  };
  showError(report.title, el("button.link", { onclick: show }, "Show"));
}

/** `work` may give a report. */
async function writing(file, work) {
  if (isWriting) return;
  [isWriting, cardReport] = [true, null];
  reading++; // a read in flight is about to be out of date
  render();
  const report = await work();
  isWriting = false;
  const reread = choose(lastOpened.get(kind));
  render();
  // The button that had the focus is disabled or gone by now.
  if (document.activeElement === document.body) (byId("editor").hidden ? byId("new-file") : area).focus({ preventScroll: true });
  await reread; // it may find that a save with no answer went through
  if (report && [cardReport, file.report].includes(report)) pointOut(file, report);
}

function save(file) {
  return writing(file, async () => {
    const { text } = file;
    file.report = null;
    try {
      const warnings = await writeFile(file, file.isGone && !file.isEdited ? null : file.base, asWritten(text));
      file.saved(text);
      if (warnings.length) file.report = { ...warningReport(file.name, "saved", warnings), about: text, holdsAt: folderState() };
    } catch (error) {
      file.report = saveReport(file, text, error);
    }
    return file.report;
  });
}

function overwrite() {
  draft.base = draft.report.theirs;
  save(draft);
}

async function discard() {
  const file = draft;
  if (!(await confirmed(`Discard your edits to ${file.name}?`, "They were not saved, and cannot be brought back.", "Discard"))) return;
  file.discard();
  open(file.kind, file.name);
}

async function remove(file) {
  const { name, base } = file;
  const text = `${fileName(file)} is removed from the folder, and ${file.kind.onceDeleted}. There is no undo.`;
  if (!(await confirmed(`Delete ${name}?`, text, "Delete"))) return;
  await writing(file, async () => {
    try {
      const warnings = await writeFile(file, base, null);
      file.latest = null;
      file.discard();
      if (warnings.length) cardReport = warningReport(name, "deleted", warnings);
    } catch (error) {
      cardReport = failureReport(name, "deleted", error instanceof Conflict ? new Error("It was changed elsewhere; look at it again first.") : error);
    }
    return cardReport;
  });
}

/** The file is written at once, so that a bad name shows before any line is typed. */
function create(file) {
  return writing(file, async () => {
    try {
      if (file.isEdited) throw new Conflict();
      const text = file.kind.firstText;
      const warnings = await writeFile(file, null, text);
      file.read({ text });
      file.report = warnings.length ? { ...warningReport(file.name, "created", warnings), about: text, holdsAt: folderState() } : null;
      lastOpened.set(file.kind, file.name);
      naming.hidden = true;
      document.activeElement.blur();
    } catch (error) {
      cardReport = failureReport(file.name, "created", error instanceof Conflict ? new Error("It exists already.") : error);
    }
    return cardReport ?? file.report;
  });
}

byId("save-file").onclick = () => save(draft);
byId("discard-file").onclick = discard;
byId("delete-file").onclick = () => remove(draft);
byId("new-file").onclick = () => {
  naming.hidden = false;
  naming.reset();
  Object.assign(byId("file-name"), { ariaLabel: `Name of the new ${kind.noun}`, placeholder: `Name, such as ${kind.exampleName}` }).focus();
};
byId("cancel-naming").onclick = () => {
  naming.hidden = true;
  byId("new-file").focus();
};
naming.onsubmit = (event) => {
  event.preventDefault();
  create(draftOf({ kind, name: byId("file-name").value.trim() }));
};

onState(({ status, lost }) => {
  if (!status) return;
  // A broken file can change with no sign of it in the status.
  if (!lost && !isWriting && (!draft || readAt !== folderState() || asBroken(draft, status))) choose(draft?.name);
  render();
});
