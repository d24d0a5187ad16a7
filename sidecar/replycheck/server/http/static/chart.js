// Refusals and shadow findings per code, as a table whose cells hold bars.
import { byId, draw, el, keyed, setText } from "./dom.js";
import { showJobsOf } from "./jobs.js";
import { empty } from "./parts.js";
import { meaningOf, onState } from "./state.js";
import { clock, number } from "./words.js";

function chart(rows) {
  if (!rows.length) return empty("Nothing found yet", "Each code gets a bar here once it refuses something, or finds a fault in shadow.");
  const most = Math.max(...rows.map(({ refused, shadow }) => refused + shadow));
  const bar = (kind, times) => {
    const element = el(`div.bar.${kind}`);
    element.style.width = `${(100 * times) / most}%`;
    return times > 0 && element;
  };
  const row = ({ code, meaning, refused, shadow }) =>
    el(
      "tr",
      el("th", { scope: "row" }, keyed(code, el("button.link", { title: meaning, ariaLabel: `Jobs with ${code}`, onclick: () => showJobsOf(code) }, el("code", code)))),
      el("td.track", el("div", { ariaHidden: "true" }, bar("refused", refused), bar("shadow", shadow))),
      [refused, shadow].map((times) => el("td", times > 0 && number(times))),
    );
  const heads = ["refused", "shadow"].map((kind) => el("th.quiet", { scope: "col" }, el(`span.bar.${kind}`), kind));
  return el("table", { ariaLabel: "Findings per code" }, el("thead", el("tr", el("td", { colSpan: 2 }), heads)), el("tbody", rows.map(row)));
}

onState(({ status }) => {
  if (!status) return;
  const { refusals, shadowFindings } = status; // 64-bit numbers come as strings
  const rows = Object.keys({ ...refusals, ...shadowFindings })
    .map((code) => ({ code, meaning: meaningOf(code), refused: Number(refusals[code] ?? 0), shadow: Number(shadowFindings[code] ?? 0) }))
    .filter(({ refused, shadow }) => refused + shadow)
    .sort((a, b) => b.refused + b.shadow - a.refused - a.shadow || a.code.localeCompare(b.code));
  const totals = [
    ["Bubbles checked", status.bubblesChecked],
    ["Open calls", status.openCalls],
  ];
  setText(byId("since"), `Bubbles since the start, ${clock(status.started, { second: undefined })}. A code leads to its jobs.`);
  draw(byId("totals"), totals, () => totals.map(([name, value]) => el("div", el("dt", name), el("dd", number(value)))));
  draw(byId("chart"), rows, chart);
});
