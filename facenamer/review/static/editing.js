// Selecting tracks, and what can be done with them.

const selection = new Set();
const selectionBar = el("div.selection", { hidden: "", role: "toolbar", "aria-label": "Selected tracks" });
let anchorRow = null; // where a range starts

const tool = (label, key, onclick) => el("button", { onclick, "aria-label": label }, label, key && el("kbd", {}, key));
const visibleTiles = () => [...document.querySelectorAll(".tile")];

function select(rows) {
  selection.clear();
  rows.forEach((row) => selection.add(row));
  showSelection();
}

function showSelection() {
  visibleTiles().forEach((tile) => tile.setAttribute("aria-pressed", selection.has(Number(tile.dataset.row))));
  selectionBar.hidden = !selection.size;
  fill(selectionBar, el("strong", {}, count(selection.size, "track")),
    tool("Name", "N", () => nameTracks()), tool("Move to", "M", () => moveTracks()), tool("Split off", "S", splitTracks),
    tool("Not a face", "X", () => markNotFaces()), [...selection].some((row) => run.tracks.checked[row]) && tool("Forget", "Del", () => forgetTracks()),
    tool("Cancel", "Esc", () => select([])));
  redraw();
}

function clickTile(row, { extend, toggle }) {
  const rows = visibleTiles().map((tile) => Number(tile.dataset.row));
  const [first, last] = [rows.indexOf(anchorRow), rows.indexOf(row)].sort((a, b) => a - b);
  if (extend && first >= 0) {
    select(rows.slice(first, last + 1));
  } else {
    anchorRow = row;
    if (!toggle) select([row]);
    else select(selection.has(row) ? [...selection].filter((each) => each !== row) : [...selection, row]);
  }
  playTrack(row);
}

/** What a key acts on: the selection, or else the focused track or card, or else the person whose page this is. */
function target() {
  const { row, person } = document.activeElement.dataset;
  const chosen = selection.size ? [...selection] : row ? [Number(row)] : [];
  if (!chosen.length) return run.people[person] ?? shownPerson() ?? say("Open a person or select tracks first");
  const twins = run.twins.filter(([twin, host]) => chosen.includes(host) && !chosen.includes(twin)).map(([twin]) => twin);
  return { rows: [...chosen, ...twins], label: count(chosen.length, "track"), guess: guessOf(chosen[0]) };
}

const isPerson = (what) => Boolean(what.kind);

async function change(action, { rows }, more = {}) {
  if (await saveChange({ action, rows, ...more })) select([]);
}

/** A name for a whole person also reaches their likes; one for chosen tracks moves just those. */
const giveName = (what, name) => change(isPerson(what) ? "name" : "move", what, { name });

function rename(character, name) {
  colors.set(name, character.color);
  change("rename", { rows: [] }, { was: character.name, name });
}

function nameTracks(what = target()) {
  if (!what) return;
  const others = [...everyCharacter(what.guess), NOBODY].filter((person) => person !== what);
  if (!what.named) return pick(`Name ${what.label}`, others, asNewName, (person) => giveName(what, person.name));
  function eitherWay(typed) {
    const same = { ...what, label: typed, name: typed, isRename: true, note: "Same character, new name" };
    const other = { ...characterCalled(typed), note: `Somebody else, not ${what.label}` };
    return typed === what.name ? [] : fold(typed) === fold(what.name) ? [same] : [same, other];
  }
  pick(`Rename ${what.label}`, others, eitherWay, (person) => (person.isRename ? rename(what, person.name) : giveName(what, person.name)));
}

function moveTracks(what = target()) {
  if (!what) return;
  const others = [...everyCharacter(what.guess), ...peopleOfKind("unnamed")].filter((person) => person !== what);
  pick(isPerson(what) ? `Merge ${what.label} into` : `Move ${what.label} to`, others, null, (person) =>
    (person.named ? change("move", what, { name: person.name }) : change("merge", what, { into: person.rows })));
}

function splitTracks() {
  if (selection.size) change("split", target());
  else say("Select the tracks that are somebody else first");
}

/** One stray key must not change all the tracks of a person. */
function afterAsking(what, title, verb, act) {
  if (isPerson(what)) confirmThen(title, verb, act);
  else act();
}

function markNotFaces(what = target()) {
  if (!what) return;
  const title = `Mark ${count(what.rows.length, "track")} of ${what.label} as not faces?`;
  afterAsking(what, title, "Mark", () => change("move", what, { name: "not_a_face" }));
}

function forgetTracks(what = target()) {
  if (what) afterAsking(what, `Forget your corrections of ${what.label}?`, "Forget", () => change("forget", what));
}

host.personTools = (person) => el("div.tools", {},
  person.guess && tool(`This is ${person.guess.name}`, null, () => giveName(person, person.guess.name)),
  tool(person.named ? "Rename" : "Name", "N", () => nameTracks(person)), tool("Merge into", "M", () => moveTracks(person)),
  person.kind !== "not_a_face" && tool("Not faces", "X", () => markNotFaces(person)),
  person.rows.some((row) => run.tracks.checked[row]) && tool("Forget", "Del", () => forgetTracks(person)),
  el("span.muted", {}, "Select tracks below to move or split them"));

host.groupTools = (rows) => tool("Select", null, () => select(rows.filter(isShown)));

byId("view").addEventListener("click", (event) => {
  const tile = event.target.closest(".tile");
  if (tile) clickTile(Number(tile.dataset.row), { extend: event.shiftKey, toggle: event.ctrlKey || event.metaKey });
  else if (event.target.closest(".more")) showSelection();
});
