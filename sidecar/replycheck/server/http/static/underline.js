// A text with its findings marked.
import { el } from "./dom.js";
import { plain } from "./words.js";

const WORST_FIRST = ["critical", "error", "shadow"];

/**
 * The text is cut at every edge of a span, so spans may overlap; each piece shows its worst finding.
 * Under a textarea it must be `verbatim`, control characters included, or the marks would not line up.
 */
export function underlined(text, findings, { verbatim = false } = {}) {
  const placed = findings.filter(({ span }) => span);
  const edges = new Set([0, text.length, ...placed.flatMap(({ span }) => [span.startUtf16, span.endUtf16])]);
  const cuts = [...edges].filter((edge) => edge <= text.length).sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const slice = text.slice(cuts[index], end);
    const piece = verbatim ? new Text(slice) : slice;
    const over = placed.filter(({ span }) => span.startUtf16 <= cuts[index] && end <= span.endUtf16);
    if (!over.length) return piece;
    const level = WORST_FIRST.find((each) => over.some(({ severity }) => plain(severity) === each)) ?? "error";
    return el(`mark.${level}${over.length > 1 ? ".several" : ""}`, { title: over.map(({ code }) => code).join(", ") }, piece);
  });
}

/** The findings that an edit left in place. Keeping them until the next answer stops the marks from flickering. */
export function beforeTheEdit(findings, oldText, newText) {
  let same = 0;
  while (same < oldText.length && oldText[same] === newText[same]) same++;
  return findings.filter(({ span }) => span && span.endUtf16 <= same);
}
