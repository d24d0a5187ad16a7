// A group of controls whose changes are saved one by one, with a line that says where they stand.
import { callAt, inTurn, pastOwnChanges } from "./changes.js";
import { setText } from "./dom.js";
import { state } from "./state.js";
import { clearError, showError } from "./tray.js";
import { count, sentence } from "./words.js";

function explain(label, { status, message }) {
  if (status === "NO_ANSWER") return [`${label} may not have been changed`, `${sentence(message)} The page shows what it last read.`];
  const stale = "Someone else changed the configuration first. The page shows what is in force; try again.";
  return [`${label} was not changed`, status === "ABORTED" ? stale : message];
}

/** `usual` gives the line's text when nothing is under way. */
export function savingForm(fieldset, line, usual) {
  let waiting = 0;
  let hasFailed = false;
  let savedAt = "";
  let warnings = []; // of the latest change

  function progress() {
    if (fieldset.querySelector(".pending")) return "Not saved yet: press Enter, or Escape to undo.";
    if (waiting) return "Saving…";
    if (hasFailed || savedAt !== state.status.configRevision) return usual();
    return warnings.length ? `Saved, with ${count(warnings.length, "warning")}: ${warnings.join("; ")}` : "Saved, and in force.";
  }

  const showProgress = () => setText(line, progress());

  /** `revision` is the one that the operator was looking at. */
  async function change(label, revision, method, request = {}) {
    if (!waiting++) {
      hasFailed = false;
      clearError();
    }
    showProgress();
    try {
      ({ configRevision: savedAt, warnings = [] } = await inTurn(() => callAt(pastOwnChanges(revision), method, request)));
    } catch (error) {
      hasFailed = true;
      showError(...explain(label, error));
    }
    waiting--;
    showProgress();
  }

  function forgetSaved() {
    savedAt = "";
    showProgress();
  }

  fieldset.addEventListener("pendingchange", forgetSaved);
  return { change, showProgress, forgetSaved };
}
