// Talking to the server: changes go out one at a time, and its state comes back as each one spreads.

const statusLight = el("span.status", { role: "status" });
const toast = el("div.toast", { role: "status", hidden: "" });
let [saving, toastTimer] = [false, 0];

async function ask(address, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(address, options).catch(() => {
    throw new Error("The server does not answer. Start facenamer review again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.status === 204 ? null : response.json();
}

function setStatus(kind, text) {
  statusLight.dataset.kind = kind;
  statusLight.textContent = statusLight.title = text;
}

function showStatus() {
  if (run.problem) return setStatus("bad", run.problem);
  setStatus(...(run.busy ? ["busy", "Saved, spreading…"] : ["good", run.changes ? `${count(run.changes, "change")} saved` : "No changes yet"]));
}

function say(text, { isError = false, canUndo = false } = {}) {
  fill(toast, el("span", {}, text), canUndo && el("button", { onclick: undo }, "Undo"));
  toast.classList.toggle("error", isError);
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), isError ? 12000 : 5000);
}

/** Save a change, and say whether that worked. */
async function send(address, body, done) {
  if (saving) {
    say("Not saved: the last change is still on its way", { isError: true });
    return false;
  }
  saving = true;
  setStatus("busy", "Saving…");
  try {
    receive(await ask(address, { layout: run.layout, ...body }));
    say(done, { canUndo: address !== "/api/undo" });
    return true;
  } catch (error) {
    setStatus("bad", "Not saved");
    say(`Not saved. ${error.message}`, { isError: true });
    return false;
  } finally {
    saving = false;
  }
}

async function undo() {
  const change = run.lastChange;
  if (!change) say("Nothing to undo");
  else if (await send("/api/undo", { change }, "Undone")) reopenQuestion(change);
}

/** Whose page to show after a change: the same character, or else whoever has most of the tracks now. */
function successorOf(before) {
  const held = new Map();
  before.rows.forEach((row) => held.set(personOf(row), (held.get(personOf(row)) ?? 0) + 1));
  const same = before.named && run.people.find((person) => person.name === before.name);
  return same || [...held].sort((a, b) => b[1] - a[1])[0][0];
}

function receive(state) {
  if (state.layout !== run.layout) return location.reload(); // a new extraction: every row means another track
  if (state.server === run.server && state.revision <= run.revision) return;
  const shown = shownPerson();
  setRun(state);
  if (shown) history.replaceState(null, "", addressOf(successorOf(shown)));
  showStatus();
  refresh();
}

async function listen() {
  for (let isLost = false; ;) {
    try {
      const state = await ask(`/api/state?server=${run.server}&after=${run.revision}`);
      if (state) receive(state);
      if (isLost) showStatus();
      isLost = false;
    } catch {
      isLost = true;
      setStatus("bad", "The server has stopped; earlier changes are saved");
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}
