// Makes up tables, and has the command write their reports into the current directory.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

/** A name that would end an element or the script and start another, if it were not kept as text. */
export const markup = "</td></svg></script><img src=x id=x>'&amp;";
export const arabic = "اسم طويل جدا لعمود يصف العينات في هذه الدراسة";
export const longId = (i) => `TCGA-A2-A0CM-01A-31R-A034-sample-${String(i).padStart(2, "0")}-of-a-long-name`;

let state = 1;

/** Returns nearly normal numbers, the same on every run. */
function noise() {
  let sum = 0;
  for (let i = 0; i < 12; i++) {
    state = (state * 48271) % 2147483647;
    sum += state / 2147483647;
  }
  return sum - 6;
}

const range = (n) => [...Array(n).keys()];

/** Reads a CSV file that has no quotes. */
export function readTable(path) {
  const [header, ...lines] = readFileSync(path, "utf8").trimEnd().split("\n");
  const names = header.split(",");
  return lines.map((line) => Object.fromEntries(line.split(",").map((cell, j) => [names[j], cell])));
}

function run(name, ...args) {
  execFileSync(process.env.CONCORD_BINARY, [...args, "--out", name], { stdio: "pipe" });
  return resolve(name, "report.html");
}

function runOn(name, header, rows, command, ...options) {
  writeFileSync(`${name}.csv`, [header, ...rows].map((row) => `${row.join(",")}\n`).join(""));
  return run(name, command, `${name}.csv`, ...options);
}

/** Three kinds, with awkward names and with means of sodium that differ only after the point. */
function awkward() {
  const rows = range(30).map((i) => [
    i === 0 ? markup : longId(i),
    ...range(3).map((j) => (i % 3 === j ? 9 : 0) + noise()),
    139.7 + 0.03 * (i % 3),
    `${markup}${i % 3}`,
    `stage ${[1, 10, 2][i % 3]}`,
  ]);
  const header = ["id", markup, "width", "WIDE_NAME_OF_A_MEASURED_FEATURE_".repeat(3), "sodium", "kind", arabic];
  return runOn("awkward", header, rows, "stability", "-k", "2:4", "--runs", "20", "--nulls", "5");
}

const topics = ["refund invoice payment", "password login account", "parcel courier delivery"];

/** Twelve groups within three families, each family with its own words. The last row has a gap. */
function nested() {
  const rows = range(600).map((i) => [
    `item${i}`,
    ...range(3).map((j) => (i % 3 === j ? 30 : 0) + noise()),
    ...range(4).map((j) => (i % 4 === j ? 12 : 0) + noise()),
    `please help me with the ${topics[i % 3]} of order number ${i}`,
    "abc"[i % 3],
  ]);
  rows[599][1] = "NA";
  const header = ["id", ...range(7).map((j) => `feature_${j}`), "message", "family"];
  return runOn("nested", header, rows, "cluster", "-k", "12", "--scale", "none", "--missing", "drop");
}

/** Fourteen clusterings, of which the later ones are more and more wrong. */
function many() {
  const rows = range(90).map((i) => [
    `p${i}`,
    ...range(14).map((j) => (i < 4 * j ? Math.floor(i / 3) % 3 : i % 3) + 5),
  ]);
  return runOn("many", ["id", ...range(14).map((j) => `run${j}`)], rows, "combine", "-k", "3");
}

export const clusterings = resolve(process.env.EXAMPLES, "clusterings.csv");

export function writeReports() {
  const cloud = range(200).map(() => [noise(), noise()]);
  return {
    awkward: awkward(),
    nested: nested(),
    many: many(),
    combined: run("combined", "combine", clusterings, "-k", "3"),
    cloud: runOn("cloud", ["height", "weight"], cloud, "cluster"),
  };
}
