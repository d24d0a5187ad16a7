// The kinds of file that the editor opens. A file is {kind, name}.
import { count, dotted, size } from "./words.js";

const named = (names) => names.map((name) => ({ name, facts: "" }));

const BANWORDS = {
  title: "Banwords",
  noun: "set",
  rpc: "BanwordSet",
  suffix: ".banwords.txt",
  inForce: ({ banwordSets }) => banwordSets.map(({ name, lines, bytes }) => ({ name, facts: dotted(count(lines, "line"), size(bytes)) })),
  none: ["No banword sets", "A set lists the words and phrases that a reply must never hold."],
  exampleName: "competitors",
  placeholder: "One word or phrase per line",
  firstText: "",
  onceDeleted: "its lines stop being banned at once",
  syntax: [
    ["free gift", "whole words, even in disguise"],
    ["scam* *coin", "words that start, or end, this way"],
    ["=marché", "accents must match"],
    ["re:\\d{16}", "a pattern"],
    ["!free gift wrap", "an allowed phrase"],
    ["# why", "a comment"],
  ],
};

export const PERSONAS = {
  title: "Personas",
  noun: "persona",
  rpc: "Persona",
  suffix: ".persona.toml",
  inForce: ({ personas }) => named(personas),
  none: ["No personas", "A persona says who the agent is, and sets its language, quotas and length."],
  exampleName: "support",
  placeholder: 'language = "en"',
  firstText: 'description = ""  # who the agent is, for the judge\nlanguage = "en"\n',
  onceDeleted: "every call that names it fails from then on",
  syntax: [
    ['language = "fr"', "picks the lexicons and the language of feedback"],
    ['channel = "markdown"', 'or "chat", "voice", "whatsapp" or "telegram"'],
    ["disclosed = true", "it is openly an AI"],
    ["stream_before_judge = true", "streamed sentences do not wait for the judge"],
    ["shadow = true", "its faults are only reported; false overrules the settings"],
    ['extends = "nora"', "starts from another persona"],
    ['banword_sets = ["house"]', "only these sets"],
    ['codes.REPEAT = "shadow"', "a level of its own"],
  ],
};

const RULES = {
  title: "Rules",
  noun: "rule",
  rpc: "Rule",
  suffix: ".rule.toml",
  inForce: ({ rules }) => named(rules),
  none: ["No rule files", "A rule of your own has a code, a message and a level, like a built-in one."],
  exampleName: "no-refund",
  placeholder: 'kind = "terms"',
  firstText: 'kind = "terms"\nlevel = "shadow"  # "error" makes it refuse\nterms = ["replace this phrase"]\n',
  onceDeleted: "its code stops being checked at once",
  syntax: [
    ['kind = "terms"', "with terms, a list of banword lines"],
    ['kind = "unseen"', "with pattern: a match must be in a text that the agent saw"],
    ['kind = "claim"', "with terms and requires_tool: a term is true only after a call of that tool"],
    ['kind = "judge"', "with criterion, a sentence that describes the fault"],
    ['personas = ["nora"]', "only for these personas, and those that extend them"],
    ['message = "…{quote}…"', "what the writer is told"],
    ['refused = ["…"]', "examples, checked when you save; so are those in accepted"],
  ],
};

export const KINDS = [BANWORDS, PERSONAS, RULES];

export const fileName = ({ kind, name }) => name + kind.suffix;

/** Those that do not load, and that the editor can open. `onDisk` is the name as the folder spells it. */
export function brokenFiles(status) {
  return status.brokenFiles.flatMap((onDisk) => {
    const kind = KINDS.find(({ suffix }) => onDisk.toLowerCase().endsWith(suffix));
    return kind ? { kind, name: onDisk.slice(0, -kind.suffix.length), onDisk } : [];
  });
}

export const asBroken = (file, status) => brokenFiles(status).find((each) => fileName(each) === fileName(file));

export const isInForce = ({ kind, name }, status) => kind.inForce(status).some((each) => each.name === name);
