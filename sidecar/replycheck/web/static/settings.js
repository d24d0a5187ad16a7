// The settings card: the switches, and the level of each code.
import { call } from "./api.js";
import { confirmed } from "./confirm.js";
import { choice, toggle, wholeNumber } from "./controls.js";
import { byId, draw, el, fill, setText } from "./dom.js";
import { alarm, notice } from "./parts.js";
import { onState, refresh, state } from "./state.js";

const LEVELS = ["off", "shadow", "error", "critical"];
const SWITCHES = [
  ["enable", "Enable", toggle, "Off, every reply is sent unchecked. For test environments."],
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
The [llm], [links] and [trace] settings stay, and so do the banword sets, personas and rubrics.`;

const views = new Map(); // by key or code: shows the settings in force
const noJudge = el("p.caution", "No judge is configured: set base_url and model under [llm] in settings.toml.");
const alerts = el("div"); // the banner again, since the top of the page is out of sight from here
let queue = Promise.resolve();
let waiting = 0;
let expectedRevision = "";
let wasSaved = false;

function failure({ status, message }) {
  if (status === "NO_ANSWER") return notice("bad", "The change may not have been made", `${message}. The card shows what was last read.`);
  const isStale = status === "ABORTED";
  const cause = isStale ? "Someone else changed the configuration first. The card shows what is in force; try again." : message;
  return notice("bad", "Not changed", cause);
}

/** Quick changes wait in line, each expecting the revision that the one before it made. */
function change(method, request = {}) {
  if (!waiting++) {
    expectedRevision = state.config.configRevision;
    wasSaved = true;
    fill(byId("settings-notice"));
  }
  showProgress();
  queue = queue.then(async () => {
    try {
      expectedRevision = (await call(method, { ...request, expectedRevision })).configRevision;
    } catch (error) {
      wasSaved = false;
      const dismiss = el("button.link", { onclick: () => fill(byId("settings-notice")) }, "Dismiss");
      fill(byId("settings-notice"), failure(error)).firstChild.append(dismiss);
    }
    await refresh();
    waiting--;
    showProgress();
  });
}

function showProgress() {
  const isSaved = wasSaved && expectedRevision === state.config.configRevision;
  const usual = isSaved ? "Saved to settings.toml, and in force." : "A change is written to settings.toml and is in force at once.";
  const { readOnly } = state.status;
  setText(byId("settings-state"), waiting ? "Saving…" : readOnly ? `Read-only: ${readOnly}.` : usual);
}

function switchRow([key, label, control, help]) {
  const { element, show } = control(label, (value) => change("UpdateSettings", { settings: { [key]: value } }));
  views.set(key, (settings) => show(settings[key]));
  return el("div.setting", el("div", el("strong", label), el("p", help), key === "use_llm_validation" && noJudge), element);
}

function codeRow({ code, defaultLevel, summary, local, judged }) {
  const { element, show } = choice(code, LEVELS, (level) => change("UpdateSettings", { settings: { codes: { [code]: level } } }));
  const usual = el("span.quiet", `default: ${defaultLevel}`);
  views.set(code, ({ codes }) => {
    show(codes[code]);
    usual.hidden = codes[code] === defaultLevel;
  });
  const places = [local && "local", judged && "judge", !local && !judged && "probe"].filter(Boolean);
  const title = el("div.line", el("code", code), places.map((place) => el(`span.place.${place}`, place)), usual);
  return el("div.setting", el("div", title, el("p", summary)), element);
}

byId("reset").onclick = async () => {
  if (await confirmed("Reset to Default?", RESET, "Reset")) change("ResetSettings");
};

onState(({ status, config }) => {
  if (!config) return;
  draw(byId("switches"), "once", () => [el("h3", "Switches"), SWITCHES.map(switchRow), alerts]);
  draw(alerts, status.alerts, alarm);
  draw(byId("codes"), config.codes.map(({ level, ...code }) => code), (codes) => codes.map(codeRow));
  for (const view of views.values()) view(config.settings);
  noJudge.hidden = status.judge !== "JUDGE_STATE_NOT_CONFIGURED";
  byId("controls").disabled = byId("reset").disabled = Boolean(status.readOnly);
  showProgress();
});
