// Checks a bubble as it is typed.
import { call, CallError } from "./api.js";
import { byId, draw, el, fill } from "./dom.js";
import { findingItem, pill } from "./parts.js";
import { readPersona } from "./personas.js";
import { SAMPLES } from "./samples.js";
import { onState, refresh, state } from "./state.js";
import { beforeTheEdit, underlined } from "./underline.js";
import { count, plain } from "./words.js";

const TYPING_MS = 120;
const NEEDS_PERSONA = "Quotas and length are checked only with a persona.";
const NEEDS_CALLS = "What the agent says that it did is checked only with tool calls.";
const fields = ["bubble", "persona", "person", "instructions", "known", "calls"].map(byId);
const [bubble, persona, person, instructions, known, calls] = fields;

let marked = { text: "", findings: [] };
let edition = 0; // of the fields: an answer to an earlier one is dropped
let timer;
let checkedAt = ""; // the revision of the latest check; empty if it must be made again
let isTyped = false; // the fields hold the operator's own text, and not a sample
const setAside = []; // the values of the fields, each time that a sample took the place of typed text

function mark(findings) {
  marked = { text: bubble.value, findings };
  // The final space gives a last, empty line its height.
  fill(byId("underlines"), underlined(bubble.value, findings, { verbatim: true }), " ");
}

function show(tone, title, text, { findings = [], mended = "" } = {}) {
  mark(findings);
  fill(byId("mended-text"), mended);
  byId("mended").hidden = !mended;
  draw(byId("verdict"), [tone, title, text], () => [title && pill(tone, title), el("span", text)]);
  fill(byId("findings"), findings.map((finding) => findingItem(finding)));
  byId("findings").ariaBusy = "false";
}

/** `own` are the persona's levels, which win over those of the settings. */
function offNotes({ codes }, own) {
  const off = codes.filter(({ code, local, level }) => local && (own[code] ?? level) === "off").map(({ code }) => code);
  const note = (where, list) => (list.length ? `Off ${where}: ${list.join(", ")}.` : []);
  return [note("in the settings", off.filter((code) => !own[code])), note(`for ${persona.value}`, off.filter((code) => own[code]))].flat();
}

function conclusion({ accepted, findings, unchecked, verdict, askedIfAi, mended }, off) {
  const outcome = verdict ? plain(verdict.outcome) : "";
  const asked = askedIfAi ? "The person asked whether this is an AI. " : "";
  if (outcome === "handoff") return ["info", "Handed off", `${asked}A human should answer.`];
  if (outcome === "drop") return ["bad", "Refused", `${asked}The whole reply would be dropped: ${verdict.errorRef}.`];
  if (unchecked.length) return ["warn", findings.length ? "Not checked in full" : "Not checked", `${unchecked.map(({ code, detail }) => `${code}: ${detail}`).join("; ")}.`];
  if (!accepted) return ["bad", "Refused", `${asked}${count(findings.length, "finding")}. ${mended ? "The mended text can be sent instead" : "The writer would try again"}.`];
  const notes = [findings.length && "Shadow findings refuse nothing.", ...off, !persona.value && NEEDS_PERSONA, "Link probes and the judge do not run here.", !calls.value.trim() && NEEDS_CALLS];
  return [off.length ? "warn" : "good", "Accepted", asked + notes.filter(Boolean).join(" ")];
}

function toolCalls() {
  let parsed;
  try {
    parsed = JSON.parse(calls.value);
  } catch (error) {
    throw new CallError("INVALID_ARGUMENT", `the tool calls are not JSON (${error.message})`);
  }
  if (!Array.isArray(parsed)) throw new CallError("INVALID_ARGUMENT", "the tool calls must be a list, in square brackets");
  return parsed;
}

function request() {
  const context = { instructions: instructions.value };
  if (persona.value) context.personaId = persona.value;
  if (person.value) context.history = [{ role: "ROLE_PERSON", text: person.value }];
  if (known.value) context.knownTexts = [known.value];
  if (calls.value.trim()) context.toolCalls = toolCalls();
  return { context, bubble: { text: bubble.value } };
}

async function check(mine) {
  try {
    const answer = await call("TryBubble", request());
    // With validation off, every bubble is "accepted": only the settings of the same revision tell.
    if (answer.configRevision !== state.config?.configRevision) await refresh();
    const ownLevels = persona.value ? (await readPersona(persona.value)).keys.codes : {};
    if (mine !== edition) return;
    if (answer.configRevision !== state.config?.configRevision) throw new Error("the settings could not be read");
    if (state.config.settings.enable) show(...conclusion(answer, offNotes(state.config, ownLevels)), answer);
    else show("warn", "Not checked", "Validation is off: this bubble would be sent, whatever it says.");
  } catch (error) {
    if (mine !== edition) return;
    if (error.status !== "INVALID_ARGUMENT") checkedAt = "";
    show("warn", "Not checked", `The check failed: ${error.message}.`);
  }
}

function schedule() {
  const mine = ++edition;
  checkedAt = state.config?.configRevision ?? "";
  clearTimeout(timer);
  const used = [person.value && "a message", instructions.value && "instructions", known.value && "a known text", calls.value.trim() && "tool calls"];
  byId("context-used").textContent = used.filter(Boolean).join(", ") || "none";
  if (bubble.value) timer = setTimeout(check, TYPING_MS, mine);
  else show("idle", "", `Findings are underlined above and explained here. ${persona.value ? "" : NEEDS_PERSONA}`);
}

function edited() {
  mark(beforeTheEdit(marked.findings, marked.text, bubble.value));
  draw(byId("verdict"), "checking", () => pill("idle", "Checking…"));
  byId("findings").ariaBusy = "true";
  schedule();
}

const values = () => fields.map(({ value }) => value);

function useSample(sample) {
  if (isTyped) setAside.push(values());
  isTyped = false;
  byId("restore").hidden = !setAside.length;
  for (const field of [bubble, person, instructions, known, calls]) field.value = sample[field.id] ?? "";
  if (state.status?.personas.includes(sample.persona)) persona.value = sample.persona;
  edited();
}

function restore() {
  if (isTyped) setAside.unshift(values());
  setAside.pop().forEach((value, index) => (fields[index].value = value));
  isTyped = true;
  byId("restore").hidden = !setAside.length;
  bubble.focus();
  edited();
}

function showPersonas(names) {
  const chosen = persona.value;
  // One that is gone stays chosen, and its check fails: falling back to none could look clean.
  const offered = [...new Set(["", ...names, chosen])];
  draw(persona, offered, () => offered.map((name) => el("option", { value: name }, name || "none (no quotas)")));
  persona.value = chosen;
}

for (const field of fields) {
  field.addEventListener("input", () => {
    isTyped ||= field !== persona;
    edited();
  });
}
byId("restore").onclick = restore;
for (const sample of SAMPLES) {
  const language = el("small", sample.language.toUpperCase());
  byId("restore").before(el("button.chip", { lang: sample.language, onclick: () => useSample(sample) }, language, sample.label));
}
showPersonas([]);
edited();

onState(({ status, config, lost }) => {
  if (lost) return;
  showPersonas(status.personas);
  if (config.configRevision !== checkedAt) schedule();
});
