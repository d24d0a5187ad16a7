// Checks a bubble as it is typed.
import { call } from "./api.js";
import { byId, draw, el, fill } from "./dom.js";
import { findingItem, pill } from "./parts.js";
import { SAMPLES } from "./samples.js";
import { onState, refresh, state } from "./state.js";
import { beforeTheEdit, underlined } from "./underline.js";
import { count, plain } from "./words.js";

const TYPING_MS = 120;
const [bubble, persona, person, instructions, known] = ["bubble", "persona", "person", "instructions", "known"].map(byId);

let marked = { text: "", findings: [] };
let edition = 0; // of the fields: an answer to an earlier one is dropped
let timer;
let checkedAt = ""; // the revision of the latest check; empty if it must be made again

function mark(findings) {
  marked = { text: bubble.value, findings };
  // The final space gives a last, empty line its height.
  fill(byId("underlines"), underlined(bubble.value, findings), " ");
}

function show(tone, title, text, findings = []) {
  mark(findings);
  draw(byId("verdict"), [tone, title, text], () => [title && pill(tone, title), el("span", text)]);
  fill(byId("findings"), findings.map((finding) => findingItem(finding)));
  byId("findings").ariaBusy = "false";
}

function conclusion({ accepted, findings, unchecked, verdict, askedIfAi }, { codes }) {
  const outcome = verdict ? plain(verdict.outcome) : "";
  const asked = askedIfAi ? "The person asked whether this is an AI. " : "";
  if (outcome === "handoff") return ["info", "Handed off", `${asked}A human should answer.`];
  if (outcome === "drop") return ["bad", "Refused", `${asked}The whole reply would be dropped: ${verdict.errorRef}.`];
  if (unchecked.length && !findings.length) return ["warn", "Not checked", `${unchecked.map(({ code, detail }) => `${code}: ${detail}`).join("; ")}.`];
  if (!accepted) return ["bad", "Refused", `${asked}${count(findings.length, "finding")}. The writer would try again.`];
  const off = codes.filter(({ local, level }) => local && level === "off").map(({ code }) => code);
  const limits = [findings.length && "Shadow findings refuse nothing. ", off.length && `Off in the settings: ${off.join(", ")}. `];
  const text = `${asked}${limits.filter(Boolean).join("")}Link probes and the judge do not run here.`;
  return [off.length ? "warn" : "good", "Accepted", text];
}

function request() {
  const context = { instructions: instructions.value };
  if (persona.value) context.personaId = persona.value;
  if (person.value) context.history = [{ role: "ROLE_PERSON", text: person.value }];
  if (known.value) context.knownTexts = [known.value];
  return { context, bubble: { text: bubble.value } };
}

async function check(mine) {
  try {
    const answer = await call("TryBubble", request());
    // With validation off, every bubble is "accepted": only the settings of the same revision tell.
    if (answer.configRevision !== state.config?.configRevision) await refresh();
    if (mine !== edition) return;
    if (answer.configRevision !== state.config?.configRevision) throw new Error("the settings could not be read");
    if (state.config.settings.enable) show(...conclusion(answer, state.config), answer.findings);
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
  const used = [person.value && "a message", instructions.value && "instructions", known.value && "a known text"];
  byId("context-used").textContent = used.filter(Boolean).join(", ") || "none";
  if (bubble.value) timer = setTimeout(check, TYPING_MS, mine);
  else show("idle", "", "Findings are underlined above and explained here.");
}

function edited() {
  mark(beforeTheEdit(marked.findings, marked.text, bubble.value));
  draw(byId("verdict"), "checking", () => pill("idle", "Checking…"));
  byId("findings").ariaBusy = "true";
  schedule();
}

function useSample(sample) {
  for (const field of [bubble, person, instructions, known]) field.value = sample[field.id] ?? "";
  if (state.status?.personas.includes(sample.persona)) persona.value = sample.persona;
  edited();
}

function showPersonas(names) {
  const chosen = persona.value;
  // One that is gone stays chosen, and its check fails: falling back to none could look clean.
  const offered = [...new Set(["", ...names, chosen])];
  draw(persona, offered, () => offered.map((name) => el("option", { value: name }, name || "none")));
  persona.value = chosen;
}

for (const field of [bubble, persona, person, instructions, known]) field.addEventListener("input", edited);
for (const sample of SAMPLES) {
  const language = el("small", sample.language.toUpperCase());
  byId("samples").append(el("button.chip", { lang: sample.language, onclick: () => useSample(sample) }, language, sample.label));
}
showPersonas([]);
edited();

onState(({ status, config, lost }) => {
  if (lost) return;
  showPersonas(status.personas);
  if (config.configRevision !== checkedAt) schedule();
});
