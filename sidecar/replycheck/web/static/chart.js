// Refusals per code, as a table whose cells hold bars.
import { byId, draw, el, setText } from "./dom.js";
import { empty } from "./parts.js";
import { onState } from "./state.js";
import { clock, number } from "./words.js";

function chart(rows) {
  if (!rows.length) return empty("Nothing refused yet", "Each code gets a bar here once it refuses a bubble or a reply.");
  const row = ([code, times]) => {
    const bar = el("div.bar");
    bar.style.width = `${(100 * times) / rows[0][1]}%`;
    return el("tr", el("th", { scope: "row" }, el("code", code)), el("td.track", { ariaHidden: "true" }, bar), el("td", number(times)));
  };
  return el("table", { ariaLabel: "Refusals per code" }, el("tbody", rows.map(row)));
}

onState(({ status }) => {
  if (!status) return;
  const rows = Object.entries(status.refusals)
    .map(([code, times]) => [code, Number(times)]) // 64-bit numbers come as strings
    .filter(([, times]) => times)
    .sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
  const totals = [
    ["Bubbles checked", status.bubblesChecked],
    ["Open calls", status.openCalls],
  ];
  setText(byId("since"), `Bubbles and passes refused since the start, ${clock(status.started, { second: undefined })}.`);
  draw(byId("totals"), totals, () => totals.map(([name, value]) => el("div", el("dt", name), el("dd", number(value)))));
  draw(byId("chart"), rows, chart);
});
