// Numbers, times and enum values as people read them.

export const number = (value) => Number(value).toLocaleString("en");

export const count = (value, one, many = `${one}s`) => `${number(value)} ${Number(value) === 1 ? one : many}`;

export const size = (bytes) => (bytes < 1000 ? `${bytes} B` : `${number(Math.round(bytes / 1000))} kB`);

export function duration(ms) {
  if (ms < 1) return `${Math.round(ms * 1000)} µs`;
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** In the browser's time zone, with the day unless it is today. */
export function clock(time, options = {}) {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? {} : { day: "numeric", month: "short" };
  return date.toLocaleString("en-GB", { ...day, hour: "2-digit", minute: "2-digit", second: "2-digit", ...options });
}

/** "REASON_LLM_OFF" gives "LLM off", and an unspecified value gives "". */
export function plain(value) {
  const name = String(value).replace(/^(OUTCOME|REASON|SEVERITY|LINK_STATE)_(UNSPECIFIED)?/, "");
  return name.toLowerCase().replaceAll("_", " ").replace("llm", "LLM");
}

export const capitalized = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}`;

export const sentence = (text) => `${capitalized(text)}.`;

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
