// Talking to the server: changes go out one at a time, and its state comes back as each one spreads.

const TOKEN = new URLSearchParams(location.search).get("token");
const RETRY_MS = 1000;
const MOST_CACHED = 32;
const MOST_AWAITED = 4; // or dragging the scrubber would queue up work for moments long past

const statusLight = el("span.status", { role: "status" });
const message = el("div.message", { role: "status", hidden: "" });
let messageTimer = 0;
let isSaving = false;
let isLost = false;
let told = null; // the message about our latest change, which is completed once that has spread

const addressFor = (path, query = {}) => `${path}?${new URLSearchParams({ ...query, token: TOKEN })}`;

async function ask(address, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(address, options).catch(() => {
    throw new Error("The server does not answer. Start facenamer review again.");
  });
  if (!response.ok) throw new Error(await response.text());
  if (response.status === 204) return null;
  return response.headers.get("Content-Type") === "application/json" ? response.json() : response.arrayBuffer();
}

/** What the server has for an address: the value once it is here, and undefined until then. */
const fetched = new Map();
const awaited = new Set();
function cached(address, prepare = (value) => value) {
  if (!fetched.has(address) && !awaited.has(address) && awaited.size < MOST_AWAITED) {
    awaited.add(address);
    ask(address).then(prepare).catch((error) => ({ error: error.message })).then((value) => {
      if (fetched.size >= MOST_CACHED) fetched.delete(fetched.keys().next().value);
      if (value.error) setTimeout(() => fetched.delete(address), 3 * RETRY_MS);
      awaited.delete(address);
      fetched.set(address, value);
      redraw();
    });
  }
  return fetched.get(address);
}

function setStatus(kind, text) {
  statusLight.dataset.kind = kind;
  statusLight.textContent = statusLight.title = text;
}

function showStatus() {
  if (isLost) setStatus("bad", "The server has stopped; earlier changes are saved");
  else if (run.problem) setStatus("bad", run.problem);
  else if (run.busy) setStatus("busy", "Saved, spreading…");
  else setStatus("good", run.changes ? `${count(run.changes, "change")} saved` : "No changes yet");
}

function say(text, { isError = false, canUndo = false } = {}) {
  fill(message, el("span.grow", {}, text), canUndo && el("button", { onclick: undo }, "Undo"));
  message.classList.toggle("error", isError);
  message.hidden = false;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => (message.hidden = true), 12000);
}

function tellOutcome() {
  if (!told) return;
  say(told.prefix + run.outcome + (run.busy ? "…" : ""), { canUndo: told.canUndo });
  if (!run.busy) told = null;
}

/** Save a change, and say whether that worked. */
async function send(path, body, telling = { prefix: "", canUndo: true }) {
  if (isSaving) {
    say("Not saved: the last change is still on its way", { isError: true });
    return false;
  }
  isSaving = true;
  setStatus("busy", "Saving…");
  try {
    receive(await ask(addressFor(path), { layout: run.layout, ...body }));
    told = telling;
    tellOutcome();
    showStatus();
    return true;
  } catch (error) {
    showStatus();
    say(`Not saved. ${error.message}`, { isError: true });
    return false;
  } finally {
    isSaving = false;
  }
}

const saveChange = (change) => send("/api/changes", change);

async function undo() {
  const change = run.lastChange;
  if (!change) say("Nothing to undo");
  else if (await send("/api/undo", { change }, { prefix: "Undone: ", canUndo: false })) reopenQuestion(change);
}

/** Whose page to show after a change: the same character, or else whoever has most of the tracks now. */
function successorOf(before) {
  const same = before.named && run.people.find((person) => person.name === before.name);
  return same || [...groupBy(before.rows, personOf)].sort((a, b) => b[1].length - a[1].length)[0][0];
}

function receive(state) {
  if (state.layout !== run.layout) return location.reload(); // a new extraction: every row means another track
  const hasRestarted = state.server !== run.server;
  if (!hasRestarted && state.revision <= run.revision) return;
  const shown = shownPerson();
  setRun(state);
  if (shown) history.replaceState(null, "", addressOf(successorOf(shown)));
  if (hasRestarted) reopenEpisode();
  showStatus();
  tellOutcome();
  refresh();
}

async function listen() {
  for (;;) {
    const wasLost = isLost;
    try {
      // After a loss, an answer at once shows that the server is back.
      const state = await ask(addressFor("/api/state", { server: run.server, after: wasLost ? -1 : run.revision }));
      isLost = false;
      if (wasLost && state?.server === run.server) reopenEpisode();
      if (state) receive(state);
    } catch {
      isLost = true;
    }
    if (isLost !== wasLost) showStatus();
    if (isLost) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
