// The settings card: the switches, and the level of each code.
import { confirmed } from "./confirm.js";
import { choice, toggle, wholeNumber } from "./controls.js";
import { byId, draw, el } from "./dom.js";
import { savingForm } from "./form.js";
import { onState, state } from "./state.js";

const LEVELS = ["off", "shadow", "error", "critical"];
const SWITCHES = [
  ["enable", "Enable", toggle, "Off, every reply is sent unchecked. For test environments."],
  ["shadow", "Shadow mode", toggle, "On, faults are only reported, and replies are sent as they were written. A persona may have its own."],
  ["use_llm_validation", "Use LLM validation", toggle, "A judge reads each whole reply. Off keeps the local checks and the link probes."],
  ["max_validation_passes", "Correction passes", wholeNumber, "Times that a reply may be sent back to its writer."],
  ["max_bubble_refusals", "Bubble refusals", wholeNumber, "The most in one Review; past it, the reply is left unvalidated."],
  [
    "when_asked_if_ai",
    "When asked if it is an AI",
    (label, ask) => choice(label, ["answer", "handoff"], ask),
    "Let the agent answer truthfully, or hand the chat to a human.",
  ],
];
const RESET = `The switches and the level of every code go back to their defaults, at once.
The [llm], [links] and [trace] settings stay, and so do the banword sets, personas, rules and rubrics.`;

const views = new Map(); // by key or code: shows the settings in force
const noJudge = el("p.caution", "No judge is configured: set base_url and model under [llm] in settings.toml.");
const form = savingForm(byId("controls"), byId("settings-state"), () => {
  const { readOnly } = state.status;
  return readOnly ? `Read-only: ${readOnly}.` : "A change is written to settings.toml, or a rule file's level to that file, and is in force at once.";
});

const update = (label, revision, settings) => form.change(label, revision, "UpdateSettings", { settings });

function switchRow([key, label, control, help]) {
  const { element, show } = control(label, (value, revision) => update(label, revision, { [key]: value }));
  views.set(key, ({ settings, configRevision }) => show(settings[key], configRevision));
  return el("div.setting", el("div", el("strong", label), el("p", help), key === "use_llm_validation" && noJudge), element);
}

function codeRow({ code, defaultLevel, summary, local, judged }) {
  const { element, show } = choice(code, LEVELS, (level, revision) => update(code, revision, { codes: { [code]: level } }));
  const usual = el("span.quiet", `default: ${defaultLevel}`);
  views.set(code, ({ settings: { codes }, configRevision }) => {
    show(codes[code], configRevision);
    usual.hidden = codes[code] === defaultLevel;
  });
  const places = [local && "local", judged && "judge", !local && !judged && "probe"].filter(Boolean);
  const title = el("div.line", el("code", code), places.map((place) => el(`span.place.${place}`, place)), usual);
  return el("div.setting", el("div", title, el("p", summary)), element);
}

byId("reset").onclick = async () => {
  const { configRevision } = state.config;
  if (await confirmed("Reset to Default?", RESET, "Reset")) form.change("settings.toml", configRevision, "ResetSettings");
};

onState(({ status, config }) => {
  if (!config) return;
  draw(byId("switches"), "once", () => [el("h3", "Switches"), SWITCHES.map(switchRow)]);
  draw(byId("codes"), config.codes.map(({ level, ...code }) => code), (codes) => codes.map(codeRow));
  for (const view of views.values()) view(config);
  noJudge.hidden = status.judge !== "JUDGE_STATE_NOT_CONFIGURED";
  byId("controls").disabled = byId("reset").disabled = Boolean(status.readOnly);
  form.showProgress();
});
