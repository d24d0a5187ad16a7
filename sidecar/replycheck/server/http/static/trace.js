// The dialog that shows the timeline of each job that had an id. The sidecar words it, as for `replycheck trace`.
import { call } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { empty, findingItem, jobPills, notice } from "./parts.js";
import { underlined } from "./underline.js";
import { capitalized, clock, count, dotted, duration } from "./words.js";

const dialog = byId("trace");
const body = byId("trace-body");
let opening = 0;

byId("close-trace").onclick = () => dialog.close();

function step({ tone, headline, texts, findings, details, revision, pass, time, durationMs }, index, steps) {
  const isRevised = index > 0 && steps[index - 1].revision !== revision;
  const hasPasses = steps.some((each) => each.pass > 1);
  const when = dotted(isRevised && `revision ${revision}`, hasPasses && `pass ${pass}`, clock(time, { fractionalSecondDigits: 3 }), duration(durationMs));
  const quoted = ({ label, text, findings }, place, group) => [
    label !== group[place - 1]?.label && label && el("p.quiet.label", capitalized(label)),
    el("blockquote", underlined(text, findings)),
  ];
  // The findings are about the draft, so a different text that was sent comes after them.
  const later = texts.filter(({ label }) => label === "sent" && texts.some((each) => each.label === "draft"));
  return el(
    `li.step.${tone}`,
    el("div.line", el("strong", capitalized(headline)), el("span.quiet.when", when)),
    texts.filter((each) => !later.includes(each)).map(quoted),
    findings.length > 0 && el("ul.findings", findings.map((finding) => findingItem(finding, true))),
    later.map(quoted),
    details.map((line) => el("p.quiet", line)),
  );
}

function timeline({ job, gaps, lacksText, steps }, index, all) {
  const facts = dotted(job.rpc, job.personaId, `revision ${steps[0].revision}`, count(steps.length, "event"));
  return el(
    "section.timeline",
    el("div.line", all.length > 1 && el("h3", `Job ${index + 1} of ${all.length}`), jobPills(job), el("span.quiet", facts)),
    gaps.length > 0 && notice("warn", "This trace is incomplete", gaps),
    el("ol", steps.map(step)),
    lacksText && el("p.quiet", "The texts were not recorded. That takes ", el("code", "include_text = true"), " under ", el("code", "[trace]"), " in settings.toml."),
  );
}

async function load(jobId, started, mine) {
  try {
    const { timelines } = await call("DescribeTrace", { jobId });
    if (mine !== opening) return;
    fill(byId("trace-facts"), timelines.length > 1 && `${count(timelines.length, "job")} had this id. The oldest comes first.`);
    fill(body, timelines.map(timeline));
    const chosen = timelines.findIndex(({ job }) => job.started === started);
    [...body.children].at(chosen).scrollIntoView(); // Without a match, this is the latest.
  } catch (error) {
    if (mine !== opening) return;
    const isUnknown = error.status === "NOT_FOUND";
    fill(body, isUnknown ? empty("No such job", error.message) : notice("bad", "The job could not be read", error.message));
  }
}

/** Resolves when the dialog closes. `started` chooses among the jobs that had this id. */
export function openTrace(jobId, started) {
  fill(byId("trace-title"), "Job ", el("bdi", jobId));
  fill(byId("trace-facts"));
  fill(body, el("p.quiet", "Loading…"));
  dialog.showModal();
  load(jobId, started, ++opening);
  return new Promise((resolve) => (dialog.onclose = resolve));
}
