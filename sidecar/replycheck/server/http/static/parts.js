// Pieces that several cards show.
import { el } from "./dom.js";
import { meaningOf } from "./state.js";
import { dotted, plain } from "./words.js";

const OUTCOME_TONES = { send: "good", revise: "warn", drop: "bad", unvalidated: "warn", handoff: "info" };

export const pill = (tone, text) => el(`span.pill.${tone}`, text);

/** A job's outcome, and how its reply came about unless it was sent as it was written. */
export const jobPills = ({ outcome, how }) =>
  el(
    "span.pills",
    pill(OUTCOME_TONES[plain(outcome)] ?? "idle", plain(outcome).toUpperCase() || "no verdict"),
    how && how !== "written" && el("span.pill.info.how", how),
  );

export const notice = (tone, title, ...details) =>
  el(`div.notice.${tone}`, el("strong", title), details.flat().map((each) => (each?.nodeType ? each : each && el("p", each))));

export const empty = (title, text) => el("div.empty", el("strong", title), el("p", text));

/** With `placed`, it says where the finding is and what its code means: a trace may have no text to show. */
export function findingItem(finding, placed = false) {
  const { code, severity, quote, message, bubble, span } = finding;
  const place = dotted(bubble !== undefined && `bubble ${bubble}`, span && `characters ${span.start}–${span.end}`);
  return el(
    "li",
    el(
      "div.line",
      el(`code.tag.${plain(severity) || "error"}`, code),
      plain(severity) !== "error" && el("span.quiet", plain(severity)),
      quote && !message.includes(quote) && el("q", el("bdi", quote)),
      placed && place && el("span.quiet", place),
    ),
    placed && meaningOf(code) && el("p.quiet.meaning", meaningOf(code)),
    message && el("p", message),
  );
}
