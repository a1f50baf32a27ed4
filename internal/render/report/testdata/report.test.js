import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { after, afterEach, test } from "node:test";
import { launch } from "./browser.js";
import { arabic, clusterings, longId, markup, readTable, writeReports } from "./reports.js";

const reports = writeReports();
const tab = await launch(process.env.CHROMIUM, resolve("profile"));
after(tab.close);
afterEach(() => assert.deepEqual(tab.problems.splice(0), []));

/** Counts a column's values, in the order in which people count. */
function tally(rows, column) {
  const counts = new Map();
  for (const row of rows) counts.set(row[column], (counts.get(row[column]) ?? 0) + 1);
  return [...counts].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
}

async function legend() {
  const [texts, counts] = [await tab.texts("#legend .text > :first-child"), await tab.texts("#legend .count")];
  return texts.map((text, i) => [text, Number(counts[i])]);
}

async function card(selector) {
  const [terms, values] = [await tab.texts(`${selector} dt`), await tab.texts(`${selector} dd`)];
  const [id] = await tab.texts(`${selector} > b`);
  return { id, ...Object.fromEntries(terms.map((term, i) => [term, values[i]])) };
}

/** Returns the text of the legend's entry whose colour is nearest to that of the pinned item's dot. */
const legendOfPinnedDot = () =>
  tab.run(() => {
    const [canvas, ring] = [document.querySelector("canvas"), document.querySelector("#pinned").style];
    const at = [
      (Number.parseFloat(ring.left) * canvas.width) / 100,
      (Number.parseFloat(ring.top) * canvas.height) / 100,
    ];
    const pixel = canvas.getContext("2d").getImageData(...at, 1, 1).data;
    const away = (entry) => {
      const colour = entry.querySelector(".swatch").style.background.match(/\d+/g);
      return Math.hypot(...colour.map((channel, i) => channel - pixel[i]));
    };
    const [nearest] = [...document.querySelectorAll("#legend .entry")].sort((a, b) => away(a) - away(b));
    return away(nearest) < 60 && nearest.querySelector(".text > :first-child").textContent;
  });

const drawing = () => tab.run(() => document.querySelector("canvas").toDataURL());

/** Lists what cannot be read: text that is tiny or leaves its figure, and anything but a scrolling box that leaves the page. */
const layoutFaults = () =>
  tab.run(() => {
    const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
    const width = document.documentElement.clientWidth;
    const faults = document.documentElement.scrollWidth > width ? ["the page scrolls sideways"] : [];
    for (const text of shown("svg text")) {
      const [inner, outer] = [text, text.ownerSVGElement].map((element) => element.getBoundingClientRect());
      const size = (text.getAttribute("font-size") * outer.width) / text.ownerSVGElement.viewBox.baseVal.width;
      const spill = Math.max(
        outer.left - inner.left,
        inner.right - outer.right,
        outer.top - inner.top,
        inner.bottom - outer.bottom,
      );
      if (size < 7 || spill > 2) faults.push(`${text.textContent} is ${size} px high, and spills by ${spill}`);
    }
    const mayScroll = (cell) => matchMedia("screen").matches && cell.closest(".scroll");
    for (const cell of shown("th, td, pre, svg, canvas")) {
      if (cell.getBoundingClientRect().right > width + 1 && !mayScroll(cell))
        faults.push(`${cell.textContent} is cut off`);
    }
    return faults;
  });

test("the legend, the tables and the heat map follow the level", async () => {
  await tab.open(reports.nested);
  const levels = readTable("nested/levels.csv");
  const columns = Object.keys(levels[0]).slice(1);
  assert.ok(columns.length > 1);
  for (const [place, column] of columns.entries()) {
    await tab.click(`#levels [value="${place}"]`);
    const [[, none], ...sizes] = tally(levels, column);
    assert.deepEqual(await legend(), [...sizes, ["no cluster", none]]);
    assert.deepEqual(await tab.texts(".clusters [data-name=Items]"), [
      ...sizes.map(([, n]) => String(n)),
      String(none),
    ]);
    assert.equal((await tab.texts(".consensus polyline:not([stroke-width='0.6'])")).length, sizes.length);
    const command =
      column === "k12" ? [] : [`concord cluster nested.csv --scale none --missing drop -k ${sizes.length}`];
    assert.deepEqual(await tab.texts("#clusters pre"), command);
    await tab.type("#search", "item77");
    assert.equal((await card("#card")).Cluster, levels[77][column]);
    assert.equal(await legendOfPinnedDot(), levels[77][column]);
  }
});

test("stability says which k it shows and why, and the picture of nesting moves between them", async () => {
  await tab.open(reports.awkward);
  assert.ok((await tab.texts("h2")).includes("Consensus for k = 3"));
  assert.match((await tab.texts(".reasons li"))[0], /^k = 3 was chosen because/);
  await tab.click('.nesting [data-region="level 2"]');
  assert.ok((await tab.texts("h2")).includes("Consensus for k = 4"));
  assert.deepEqual(await legend(), tally(readTable("awkward/labels_k4.csv"), "cluster"));
  assert.match((await tab.texts("#clusters .note"))[0], /labels_k4\.csv/);
});

test("search finds an item, and pointing at its dot or at a row shows it", async () => {
  await tab.open(reports.awkward);
  const labels = readTable("awkward/labels.csv");
  await tab.type("#search", "SAMPLE-1");
  assert.deepEqual(await tab.texts("#found p"), ["10 items match."]);
  await tab.click("#found .entry:nth-of-type(5)");
  const expected = { id: longId(14), Cluster: labels[14].cluster, kind: `${markup}2`, [arabic]: "stage 2" };
  const { Confidence, ...pinned } = await card("#card");
  assert.deepEqual(pinned, expected);
  assert.ok(Math.abs(Confidence - labels[14].confidence) <= 0.005);
  await tab.point("#pinned");
  assert.equal((await card("#tip")).id, longId(14));

  const rowNames = (await tab.texts(".consensus text[fill='#6b7280']")).length;
  assert.equal(rowNames, 30);
  const wholeNames = await tab.run(() =>
    [...document.querySelectorAll("[data-level='1'] .consensus text[fill='#6b7280'] title")].map(
      (title) => title.textContent,
    ),
  );
  await tab.point(".consensus [data-region=rows]", 2.5 / 30, 20.5 / 30);
  const pair = await card("#tip");
  assert.deepEqual([pair.id, pair["Paired with"]], [wholeNames[20], wholeNames[2]]);
  await tab.point(".markers [data-region=columns]", 7.5 / 30);
  assert.equal((await card("#tip")).id, wholeNames[7]);
  await tab.point(".clusters .item", 0.1, 0.25); // on its first line
  assert.equal((await card("#tip")).id, (await tab.texts(".clusters .item"))[0]);
});

test("the map zooms, picks out a group, and takes the colours of confidence or a marker", async () => {
  await tab.open(reports.nested);
  const whole = await drawing();
  for (const [change, undo] of [
    ['#zoom [value="2"]', '#zoom [value="0"]'],
    ["#legend .entry", "#legend .entry"],
  ]) {
    await tab.click(change);
    assert.notEqual(await drawing(), whole, change);
    await tab.click(undo);
    assert.equal(await drawing(), whole, undo);
  }
  await tab.choose("#colouring", "Confidence");
  assert.deepEqual(await tab.texts("#legend .ends span"), ["1, certain", "0"]);
  const [marker] = await tab.texts(".clusters .feature");
  await tab.click(".clusters .feature");
  assert.equal(await tab.run(() => document.querySelector("#colouring").selectedOptions[0].text), marker);
  const values = readTable("nested.csv").map((row) => Number(row[marker]));
  const [low, high] = (await tab.texts("#legend .ends span")).map(Number.parseFloat);
  assert.ok(
    values.filter((value) => value < low || value > high).length < 20 && high <= Math.max(...values.filter(Boolean)),
  );
  assert.notEqual(await drawing(), whole);
  await tab.type("#search", "item77");
  const shown = Number((await card("#card"))[marker].replace("about ", ""));
  assert.ok(Math.abs(shown - values[77]) < (high - low) / 200, `${shown} for ${values[77]}`);
});

test("the legends of combine have the file's own labels", async () => {
  await tab.open(reports.combined);
  const rows = readTable(clusterings);
  for (const column of ["kmeans", "ward", "leaf"]) {
    await tab.choose("#colouring", column);
    assert.deepEqual(await legend(), tally(rows, column));
    for (const row of rows.slice(0, 3)) {
      await tab.type("#search", row.plant);
      assert.equal(await legendOfPinnedDot(), row[column]);
    }
  }
  const figures = await tab.run(() =>
    [...document.querySelectorAll(".cards svg")].map((svg) =>
      [...svg.querySelectorAll("text")].map((text) => text.textContent),
    ),
  );
  const wards = tally(rows, "ward").map(([label]) => label);
  assert.deepEqual(figures.find(([name]) => name === "ward").slice(-wards.length), wards);
});

test("of many clusterings, those that disagree most are shown, and all are listed", async () => {
  await tab.open(reports.many);
  assert.ok((await tab.texts(".cards text:first-of-type")).includes("run13"));
  await tab.click(".matches summary");
  assert.equal((await tab.texts(".matches tbody tr")).length, 14);
});

test("names stay text, whole or distinct, and each column has colours of its own", async () => {
  await tab.open(reports.awkward);
  await tab.type("#search", markup);
  assert.equal((await card("#card")).id, markup);
  await tab.choose("#colouring", "kind");
  assert.deepEqual(await legend(), tally(readTable("awkward.csv"), "kind"));
  const colours = () =>
    tab.run(() => [...document.querySelectorAll("#legend .swatch")].map((swatch) => swatch.style.background));
  const ofKind = await colours();
  await tab.choose("#colouring", arabic);
  assert.deepEqual(await tab.texts("#legend .text"), ["stage 1", "stage 2", "stage 10"]);
  assert.equal(new Set([...ofKind, ...(await colours())]).size, 6);
  assert.equal(await tab.run(() => document.querySelectorAll("img, #x").length), 0);
  assert.ok(readFileSync(reports.awkward, "utf8").includes(`\t${longId(29)}\n`));

  const shortened = await tab.run(() =>
    [...document.querySelectorAll("[data-level='1'] .consensus text:has(title)")].map((text) => text.lastChild.data),
  );
  assert.equal(new Set(shortened.filter((text) => /\d/.test(text))).size, 29);
  assert.ok(shortened.some((text) => text.startsWith(`\u2068${arabic.slice(0, 2)}`)));
  const means = await tab.texts(".means tbody tr");
  assert.match(
    means.find((row) => row.startsWith("sodium")),
    /^sodium139\.70139\.73139\.76$/,
  );
});

test("clusters have their telling words and exemplars, and annotations their tests", async () => {
  await tab.open(reports.nested);
  const [first] = readTable("nested/exemplars.csv");
  assert.equal((await tab.texts(".exemplar"))[0], `${first.id} ${first.message}`);
  const [words] = await tab.texts("[data-name=Words]");
  assert.ok(first.message.includes(words.split(", ")[0]), words);
  assert.deepEqual((await tab.texts(".tests td")).slice(0, 2), ["family", "1.00"]);
});

test("a page without clusters lists none", async () => {
  await tab.open(reports.cloud);
  assert.deepEqual(await tab.texts("h1, .grades [aria-current] strong"), [
    "No clusters among 200 items",
    "✓ No structure",
  ]);
  assert.deepEqual(await tab.texts(".clusters, .doubtful, .confidence"), []);
});

test("every page can be read on a desk, on a phone and on A4, in any font", async () => {
  for (const [name, file] of Object.entries(reports)) {
    for (const setting of [{ width: 1280 }, { width: 390 }, { width: 688, media: "print" }]) {
      await tab.open(file, setting);
      await tab.run(() => {
        const wider = `* { font-family: "DejaVu Sans" !important }`;
        document.head.append(Object.assign(document.createElement("style"), { textContent: wider }));
      });
      assert.deepEqual(await layoutFaults(), [], `${name} with ${JSON.stringify(setting)}`);
    }
    assert.doesNotMatch(
      await tab.run(() => document.body.innerText),
      /anmi|k_candidates|p_value|base_k|by_k|NaN/,
      name,
    );
  }
});

test("on paper the table of clusters keeps its columns, and the controls go", async () => {
  await tab.open(reports.nested);
  const columns = await tab.texts(".clusters thead th");
  await tab.open(reports.nested, { width: 688, media: "print" });
  assert.deepEqual(await tab.texts(".clusters thead th"), columns);
  assert.deepEqual(await tab.texts("#levels, #search, #zoom"), []);
  assert.equal((await tab.texts(".means thead .swatch")).length, 12);
});

test("no other script may run", async () => {
  await tab.open(reports.cloud);
  await tab.run(() =>
    document.body.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" })),
  );
  await tab.settle();
  assert.notEqual(await tab.run(() => document.title), "ran");
  assert.match(tab.problems.pop(), /Content Security Policy/);
});

test("without its script the page shows the result, and no control", async () => {
  await tab.open(reports.nested, { script: false });
  assert.equal((await tab.texts(".map circle")).length > 599, true);
  assert.deepEqual(await tab.texts("#clusters h2"), ["The 12 clusters"]);
  assert.equal((await tab.texts(".consensus, .markers, .nesting")).length, 3);
  assert.deepEqual(await tab.texts("button, input, select, canvas"), []);
});
