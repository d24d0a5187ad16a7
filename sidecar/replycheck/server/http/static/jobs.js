// The list of recent jobs, its filters, and the lookup by id.
import { call } from "./api.js";
import { byId, draw, el, focusKey, keyed } from "./dom.js";
import { empty, jobPills, notice } from "./parts.js";
import { meaningOf, onState, state } from "./state.js";
import { openTrace } from "./trace.js";
import { clock, count, dotted } from "./words.js";

const USUAL_JOBS = 50;
const MAX_JOBS = 500; // of ListJobs
const [list, code, outcome, more] = ["job-list", "job-code", "job-outcome", "more-jobs"].map(byId);
let limit = USUAL_JOBS;
let shown = [];
let opened; // the key of the row whose trace is open
let isPaused = false;
let loading = null; // the request under way; an answer to any other is dropped

const keyOf = ({ jobId, started }) => `${started} ${jobId}`;

async function open(job) {
  opened = keyOf(job);
  await openTrace(job.jobId, job.started);
  focusKey(list, opened); // Its row may have been redrawn meanwhile.
  opened = undefined;
}

function tag(code, isShadow = false) {
  return el(isShadow ? "code.tag.shadow" : "code.tag", { title: meaningOf(code) }, code, isShadow && el("small", " shadow"));
}

function row(job) {
  const { jobId, time, rpc, personaId, refusedBubbles, passes, codes, shadowCodes } = job;
  const counts = dotted(refusedBubbles && count(refusedBubbles, "refusal"), passes && count(passes, "pass", "passes"));
  const button = el(
    "button.job",
    { onclick: () => open(job) },
    jobPills(job),
    el("span.name", el("bdi", jobId), el("span.quiet", dotted(rpc, personaId, counts))),
    el("span.tags", codes.map((code) => tag(code)), shadowCodes.map((code) => tag(code, true))),
    el("time.quiet", { dateTime: time }, clock(time)),
  );
  return el("li", keyed(keyOf(job), button));
}

function rows({ jobs, isFiltered }) {
  if (jobs.length) return el("ul", jobs.map(row));
  if (isFiltered) return empty("No recent job matches", "For older jobs, search the decision log with replycheck jobs --log FILE.");
  return empty("No jobs yet", "A job appears here when an engine gets a verdict, or a fault is found in a bubble.");
}

function show(jobs) {
  // The row that has the focus stays, even when newer jobs have pushed it out.
  const held = opened ?? document.activeElement.dataset.key;
  shown = jobs.some((job) => keyOf(job) === held) ? jobs : [...jobs, ...shown.filter((job) => keyOf(job) === held)];
  draw(list, { jobs: shown, isFiltered: Boolean(code.value || outcome.value) }, rows);
  const isCut = jobs.length >= limit;
  const rest = limit === MAX_JOBS ? "; replycheck jobs --log FILE lists more" : "";
  byId("job-count").textContent = isCut ? `The latest ${count(jobs.length, "job")}${rest}` : `${count(jobs.length, "job")} in memory`;
  more.hidden = !isCut || limit === MAX_JOBS;
}

async function load() {
  const mine = (loading = { limit, code: code.value, outcome: outcome.value || undefined });
  const { jobs, failure = "" } = await call("ListJobs", mine).catch(({ message }) => ({ failure: message }));
  if (mine !== loading) return;
  loading = null;
  if (jobs) show(jobs);
  draw(byId("jobs-notice"), failure, () => failure && notice("bad", "The list could not be read", failure));
}

/** A code that is no longer in force may still have jobs. */
function offerCodes(chosen = code.value) {
  const offered = [...new Set(["", chosen, ...(state.config?.codes ?? []).map((each) => each.code)])].sort();
  draw(code, offered, () => offered.map((value) => el("option", { value }, value || "Any code")));
  code.value = chosen;
}

function filterChanged() {
  limit = USUAL_JOBS;
  load();
}

export function showJobsOf(chosen) {
  offerCodes(chosen);
  outcome.value = "";
  code.focus();
  filterChanged();
}

code.onchange = outcome.onchange = filterChanged;

more.onclick = () => {
  limit = MAX_JOBS;
  focusKey(list, keyOf(shown.at(-1))); // This button is about to go.
  load();
};

byId("pause").onclick = ({ target }) => {
  isPaused = !isPaused;
  target.textContent = isPaused ? "Resume" : "Pause";
  target.classList.toggle("primary", isPaused);
  if (isPaused) loading = null;
  else load();
};

byId("lookup").onsubmit = (event) => {
  event.preventDefault();
  openTrace(byId("job-id").value.trim());
};

onState(({ lost }) => {
  if (lost) return;
  offerCodes();
  if (!isPaused && !loading) load();
});
