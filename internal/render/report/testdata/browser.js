// Drives one tab of Chromium through a pipe, with the DevTools protocol. It opens no port and reaches no host.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";

function connect(program, profile) {
  const flags = `--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update
    --disable-sync --no-proxy-server --hide-scrollbars --remote-debugging-pipe`.split(/\s+/);
  flags.push("--host-resolver-rules=MAP * ~NOTFOUND", `--user-data-dir=${profile}`);
  if (process.getuid() === 0) flags.push("--no-sandbox"); // Chromium has none for root
  const child = spawn(program, flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
  const waiting = new Map();
  let [sent, unread] = [0, ""];
  child.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop();
    for (const message of messages.map((json) => JSON.parse(json))) {
      if (message.id) waiting.get(message.id)(message);
      else child.emit(message.method, message.params);
    }
  });
  const send = (method, params, sessionId) =>
    new Promise((resolve, reject) => {
      sent++;
      waiting.set(sent, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result)));
      child.stdio[3].write(`${JSON.stringify({ id: sent, method, params, sessionId })}\0`);
    });
  return { child, send };
}

export async function launch(program, profile) {
  const { child, send: sendTo } = connect(program, profile);
  const { targetId } = await sendTo("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await sendTo("Target.attachToTarget", { targetId, flatten: true });
  const send = (method, params) => sendTo(method, params, sessionId);
  for (const domain of ["Page", "Runtime", "Log", "Network"]) await send(`${domain}.enable`);

  /** The page's errors, its breaches of its policy, and its requests. */
  const problems = [];
  child.on("Runtime.exceptionThrown", ({ exceptionDetails }) => problems.push(exceptionDetails.exception.description));
  child.on("Log.entryAdded", ({ entry }) => entry.level === "error" && problems.push(entry.text));
  child.on("Network.requestWillBeSent", ({ type, request }) => {
    if (type !== "Document" && !request.url.startsWith("data:")) problems.push(`it requests ${request.url}`);
  });

  /** Returns what a function gives in the page. */
  async function run(inPage, ...values) {
    const expression = `(${inPage})(...${JSON.stringify(values)})`;
    const answer = await send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
    if (answer.exceptionDetails) throw new Error(answer.exceptionDetails.exception.description);
    return answer.result.value;
  }

  const settle = () => run(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

  async function open(file, { width = 1280, media = "", script = true } = {}) {
    await send("Emulation.setDeviceMetricsOverride", { width, height: 900, deviceScaleFactor: 1, mobile: false });
    await send("Emulation.setEmulatedMedia", { media });
    await send("Emulation.setScriptExecutionDisabled", { value: !script });
    await Promise.all([once(child, "Page.loadEventFired"), send("Page.navigate", { url: pathToFileURL(file).href })]);
    if (script) await settle();
  }

  /** Scrolls to the first element that is shown, and moves the mouse to some shares of its width and height. */
  async function point(selector, across = 0.5, down = 0.5) {
    const box = await run((wanted) => {
      const element = [...document.querySelectorAll(wanted)].find((found) => found.checkVisibility());
      element.scrollIntoView({ block: "center" });
      return element.getBoundingClientRect().toJSON();
    }, selector);
    await settle();
    const at = { x: box.x + across * box.width, y: box.y + down * box.height };
    await send("Input.dispatchMouseEvent", { type: "mouseMoved", ...at });
    await settle();
    return at;
  }

  async function click(...where) {
    const at = await point(...where);
    for (const type of ["mousePressed", "mouseReleased"]) {
      await send("Input.dispatchMouseEvent", { type, ...at, button: "left", clickCount: 1 });
    }
    await settle();
  }

  /** Replaces the text of a field. */
  async function type(selector, text) {
    await run((wanted) => document.querySelector(wanted).select(), selector);
    await run((wanted) => document.querySelector(wanted).focus(), selector);
    await send("Input.insertText", { text });
    await settle();
  }

  /** Picks the option of a menu that has a text. */
  async function choose(selector, text) {
    const pick = (wanted, label) => {
      const menu = document.querySelector(wanted);
      menu.value = [...menu.options].find((option) => option.text === label).value;
      menu.dispatchEvent(new Event("change"));
    };
    await run(pick, selector, text);
    await settle();
  }

  /** Returns the texts of the elements that are shown. */
  const texts = (selector) =>
    run(
      (wanted) => [...document.querySelectorAll(wanted)].filter((e) => e.checkVisibility()).map((e) => e.textContent),
      selector,
    );

  const close = () => Promise.all([once(child, "exit"), sendTo("Browser.close")]);

  return { problems, send, run, settle, open, point, click, type, choose, texts, close };
}
