// A target that judges itself on exported vectors, with no Python and no npm package.
//
//   kernelparity export --op ComplexAbs --op RaggedRange --out vectors.jsonl
//   node main.mjs vectors.jsonl [--port my_port.mjs] [--record answers.jsonl]
//   kernelparity judge vectors.jsonl answers.jsonl        # optional: the full report
//
// Exits 0 if all that was compared matches, 1 if something does not, and 2 if the file is not a
// whole export, too little of an op was compared, or only `kernelparity judge` can decide some
// answer.

import { openSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

import { call } from "./calling.mjs";
import { readVectors } from "./reading.mjs";
import { judge } from "./verdict.mjs";

const USAGE = "Usage: node main.mjs VECTORS [--port MODULE] [--record ANSWERS]";
const MOST_IDS_SHOWN = 10;

async function main() {
  const options = { port: { type: "string" }, record: { type: "string" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length !== 1) throw new Error(USAGE);
  const [path] = positionals;
  const port = await import(values.port ? pathToFileURL(values.port) : "./port.mjs");
  const answers = values.record && openSync(values.record, "w");
  const tallies = {};
  try {
    for await (const vector of readVectors(path)) {
      const reply = call(port, vector);
      if (answers) writeFileSync(answers, `${JSON.stringify(reply)}\n`);
      count((tallies[vector.op] ??= emptyTally()), vector, reply);
    }
  } catch (error) {
    throw new Error(`Cannot judge ${path}: ${error.message}. Export it again.`);
  }
  Object.entries(tallies).forEach(show);
  if (!Object.keys(tallies).length) throw new Error("Nothing was compared. The file is empty.");
  for (const [op, { valid, answered }] of Object.entries(tallies)) {
    if (!answered || answered < valid / 4) {
      throw new Error(`${op} was not checked. Export only ops and dtypes that the port has.`);
    }
  }
  if (Object.values(tallies).some((tally) => tally.wrong)) return 1;
  if (Object.values(tallies).some((tally) => tally.undecided)) {
    throw new Error("Some answers are undecided. Use --record, and then `kernelparity judge`.");
  }
  return 0;
}

// `notes` holds the ids of the vectors behind each kind of mismatch, allowance and skip.
// Of the `valid` vectors, whose answers have elements, the port `answered` some.
const emptyTally = () => ({
  compared: 0, wrong: 0, tolerated: 0, skipped: 0, undecided: 0, valid: 0, answered: 0, notes: {},
});

function count(tally, vector, reply) {
  const note = (text) => (tally.notes[text] ??= []).push(vector.id);
  const isValid = (vector.expected.outputs ?? []).some(({ shape }) => !shape.includes(0));
  tally.valid += isValid;
  if (reply.status === "unsupported") {
    tally.skipped++;
    note(`skipped (${reply.message})`);
    return;
  }
  tally.compared++;
  tally.answered += isValid;
  const { kind, allowances, undecided } = judge(vector, reply);
  if (kind) {
    tally.wrong++;
    note(`WRONG (${kind})`);
  } else if (undecided) {
    tally.undecided++;
    note(`UNDECIDED (${undecided.join(", ")})`);
  } else if (allowances.size) {
    tally.tolerated++;
    allowances.forEach((name) => note(`tolerated (${name})`));
  }
}

function show([op, { compared, wrong, tolerated, skipped, notes }]) {
  console.log(`${op}: ${compared} compared, ${wrong} wrong, ${tolerated} tolerated, ${skipped} skipped`);
  for (const [text, ids] of Object.entries(notes).sort()) {
    const more = ids.length > MOST_IDS_SHOWN ? " ..." : "";
    console.log(`  ${ids.length} ${text}: ids ${ids.slice(0, MOST_IDS_SHOWN).join(" ")}${more}`);
  }
}

process.exitCode = await main().catch((error) => {
  console.error(error.message);
  return 2;
});
