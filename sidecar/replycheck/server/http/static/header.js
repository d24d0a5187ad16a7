// The facts in the top bar, and the banners under it.
import { byId, draw, el, setText } from "./dom.js";
import { showFile } from "./editor.js";
import { brokenFiles } from "./kinds.js";
import { notice } from "./parts.js";
import { onState } from "./state.js";
import { count } from "./words.js";

const JUDGE = {
  JUDGE_STATE_NOT_CONFIGURED: ["idle", "No judge configured"],
  JUDGE_STATE_OFF: ["warn", "Judge off"],
  JUDGE_STATE_ON: ["good", "Judge on"],
  JUDGE_STATE_DOWN: ["bad", "Judge down"],
};

function showState(id, tone, text, title = "") {
  Object.assign(byId(id), { className: `state ${tone}`, hidden: false, title });
  setText(byId(id), text);
}

function banners({ lastReloadError, warnings, readOnly, judge }, broken) {
  const links = broken.map((file) => el("button.link", { onclick: () => showFile(file) }, `Open ${file.onDisk}`));
  return [
    judge === "JUDGE_STATE_DOWN" &&
      notice("bad", "The judge is down", "Its calls keep failing. Nothing tests it in the background: a reply that needs it tries it again, at most every 10 seconds."),
    lastReloadError &&
      notice("bad", "The folder does not load; the last good configuration is in force", el("pre", lastReloadError), el("div.line", links)),
    warnings.length > 0 && notice("warn", `${count(warnings.length, "warning")} about the files`, el("pre", warnings.join("\n"))),
    readOnly && notice("info", "Read-only", `Nothing can be changed from here: ${readOnly}.`),
  ];
}

onState(({ status, lost }) => {
  showState("connection", ...(lost ? ["bad", "Offline"] : ["good", "Connected"]));
  if (!status) return;
  const { lastReloadError, warnings, readOnly, judge } = status;
  draw(byId("banners"), { lastReloadError, warnings, readOnly, judge }, (facts) => banners(facts, brokenFiles(status)));
  const [tone, text] = JUDGE[judge] ?? ["idle", "Judge unknown"];
  showState("judge", lost ? "idle" : tone, text, status.judgeModel);
  draw(byId("revision"), status.configRevision, (revision) => ["Revision ", el("code", revision)]);
  setText(byId("version"), `v${status.version}`);
});
