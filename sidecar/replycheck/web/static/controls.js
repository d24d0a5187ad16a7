// Controls that show only what the sidecar holds. Each is {element, show(value)}, and asks for a change with `ask`.
import { el } from "./dom.js";

export function toggle(label, ask) {
  const element = el("button.toggle", { role: "switch", ariaLabel: label, onclick: () => ask(element.ariaChecked !== "true") });
  return { element, show: (value) => (element.ariaChecked = String(value)) };
}

export function wholeNumber(label, ask) {
  const element = el("input", { type: "number", min: 0, step: 1, required: true, ariaLabel: label });
  let held;
  let isTyped = false;
  const commit = () => {
    if (!isTyped) return;
    isTyped = false;
    if (element.reportValidity() && element.valueAsNumber !== held) ask(element.valueAsNumber);
  };
  // Not on `change`, which each press of an arrow key fires.
  element.oninput = () => (isTyped = true);
  element.onblur = commit;
  element.onkeydown = ({ key }) => key === "Enter" && commit();
  return {
    element,
    show(value) {
      held = value;
      if (!isTyped) element.value = value;
    },
  };
}

/** Arrows only move the focus: with radio buttons, going to a level would put each one on the way in force. */
export function choice(label, options, ask) {
  const buttons = options.map((value) => el(`button.${value}`, { value, onclick: () => ask(value) }, value));
  const element = el("div.choice", { role: "toolbar", ariaLabel: label }, buttons);
  element.onkeydown = ({ key, target }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) buttons[buttons.indexOf(target) + step]?.focus();
  };
  return {
    element,
    show(value) {
      for (const button of buttons) {
        Object.assign(button, { ariaPressed: String(button.value === value), tabIndex: button.value === value ? 0 : -1 });
      }
    },
  };
}
