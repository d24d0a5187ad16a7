// The notice under the editor. A report is {tone, title, message}, and may have:
//   about       the text that the message's line numbers refer to
//   theirs      the file as someone else left it; null if they deleted it
//   unanswered  the text of a save that got no answer
//   holdsAt     the state of the folder that its warnings are true of
import { differences, lineFollower } from "./diff.js";
import { draw, el, keyed } from "./dom.js";
import { asWritten, Conflict } from "./files.js";
import { asBroken, fileName } from "./kinds.js";
import { notice } from "./parts.js";
import { count, sentence } from "./words.js";

const MAX_DIFFERENCES = 200;

/** `done` is "saved", "deleted" or "created". */
export function failureReport(name, done, { status, message }) {
  if (status !== "NO_ANSWER") return { tone: "bad", title: `${name} was not ${done}`, message };
  return { tone: "warn", title: `${name} may not have been ${done}`, message: `${sentence(message)} Trying again is safe.` };
}

export function warningReport(name, done, warnings) {
  return { tone: "warn", title: `${name} was ${done}, with warnings`, message: warnings.join("\n") };
}

export function saveReport({ name, base }, typed, error) {
  if (!(error instanceof Conflict)) {
    return { ...failureReport(name, "saved", error), about: typed, unanswered: error.status === "NO_ANSWER" ? typed : undefined };
  }
  const { theirs } = error;
  const what = theirs === null ? "deleted" : base === null ? "created" : "changed";
  return { tone: "warn", title: `Not saved: ${name} was ${what} elsewhere`, message: "Your edits are still in the editor.", theirs };
}

export function goneReport({ name, isGone }) {
  return isGone ? { tone: "warn", title: `${name} was deleted elsewhere`, message: "This text is no longer in force. Saving it writes the file again." } : null;
}

export function brokenReport(draft, status) {
  const { onDisk } = asBroken(draft, status) ?? {};
  if (!onDisk) return null;
  const problems = status.lastReloadError.split("\n").filter((each) => each.startsWith(`${onDisk}:`));
  const advice = draft.isUnreadable ? "It cannot be shown as text. Saving replaces all of it." : "This is the file on disk. Mend it and save.";
  return { tone: "bad", title: `${onDisk} does not load`, message: [...problems, advice].join("\n"), about: draft.latest };
}

/** "FILE:3: why" gets the number that line 3 has now, or null if that line was edited. */
function problems({ message, about }, draft) {
  const follow = typeof about === "string" && lineFollower(about, draft.text ?? "");
  const file = fileName(draft).toLowerCase();
  return message.split("\n").map((text) => {
    const [, inFile, line, why] = text.match(/^(?:nothing was changed: )?(.+?):(\d+): (.*)/) ?? [];
    return follow && inFile?.toLowerCase() === file ? { line: follow(Number(line)), text: why } : { text };
  });
}

function problemView({ line, text }, index, goToLine) {
  if (line === undefined) return text;
  if (line === null) return el("p.quiet", `Edited since: ${text}`);
  return el("p", keyed(`problem ${index}`, el("button.link", { onclick: () => goToLine(line) }, `Line ${line}`)), `: ${text}`);
}

function changes(theirs, mine) {
  const all = differences(theirs ?? "", asWritten(mine));
  return { shown: all.slice(0, MAX_DIFFERENCES), more: all.length - MAX_DIFFERENCES };
}

function diffView({ shown, more }) {
  const row = ({ isAdded, line, text }) => el(isAdded ? "ins.good" : "del.bad", el("span.quiet", String(line)), `${isAdded ? "+" : "−"} ${text}`);
  return [
    el("p", "Saving yours would remove (−) and add (+) these lines:"),
    el("pre.diff", { tabIndex: 0, ariaLive: "off" }, shown.map(row), more > 0 && `and ${count(more, "more line")}`),
  ];
}

/** It follows the draft's text, so call it after each edit. */
export function showReport(element, report, draft, { goToLine, overwrite, discard }) {
  const view = report && {
    tone: report.tone,
    title: report.title,
    problems: draft ? problems(report, draft) : [{ text: report.message }],
    diff: report.theirs !== undefined && changes(report.theirs, draft.text),
  };
  const choices = () => el("div.actions", el("button", { onclick: overwrite }, "Save mine anyway"), el("button", { onclick: discard }, "Keep theirs"));
  const details = () => [...view.problems.map((each, index) => problemView(each, index, goToLine)), ...(view.diff ? [...diffView(view.diff), choices()] : [])];
  draw(element, view, () => view && notice(view.tone, view.title, details()));
}
