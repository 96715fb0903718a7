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
    tool("Name", "N", () => nameTracks()), tool("Move to", "M", () => mergeTracks()), tool("Split off", "S", splitTracks),
    tool("Not a face", "X", () => markNotFaces()), [...selection].some((row) => run.tracks.checked[row]) && tool("Forget", "Del", forgetTracks),
    tool("Cancel", "Esc", () => select([])));
  redraw();
}

function clickTile(row, { extend, toggle }) {
  const rows = visibleTiles().map((tile) => Number(tile.dataset.row));
  const ends = [rows.indexOf(anchorRow), rows.indexOf(row)].sort((a, b) => a - b);
  if (extend && ends[0] >= 0) select(rows.slice(ends[0], ends[1] + 1));
  else if (toggle) select(selection.delete(row) ? [...selection] : [...selection, (anchorRow = row)]);
  else select([(anchorRow = row)]);
  playTrack(row);
}

/** What a key acts on: the selection, or else the focused track or card, or else the person whose page this is. */
function target() {
  if (selection.size) return { rows: [...selection], label: count(selection.size, "track") };
  const { row, person } = document.activeElement.dataset;
  if (row) return { rows: [Number(row)], label: "1 track" };
  return run.people[person] ?? shownPerson() ?? say("Open a person or select tracks first");
}

async function change(action, rows, more, done) {
  if (await send("/api/changes", { action, rows, ...more }, done)) select([]);
}

const giveName = ({ rows, label }, person, action = "move") => change(action, rows, { name: person.name }, `${label} → ${person.label}`);

function rename(character, name) {
  colors.set(name, character.color);
  change("rename", [], { name, was: character.name }, `${character.label} → ${name}`);
}

function nameTracks(what = target()) {
  const nobody = { name: "unknown", label: "Unknown", color: UNNAMED_COLOR, faces: [] };
  if (!what) return;
  const eitherWay = (typed) => [
    { ...what, label: typed, name: typed, isRename: true, note: "Same character, new name" },
    { ...characterCalled(typed), note: `Somebody else, not ${what.label}` }];
  pick(`${what.named ? "Rename" : "Name"} ${what.label}`, [...everyCharacter(), nobody], what.named ? eitherWay : asNewName, (person) =>
    (person.isRename ? rename(what, person.name) : giveName(what, person, what.kind ? "name" : "move")));
}

function mergeTracks(what = target()) {
  if (!what) return;
  const others = [...peopleOfKind("character"), ...peopleOfKind("unnamed")].filter((person) => person !== what);
  pick(`${what.kind ? "Merge" : "Move"} ${what.label} into`, others, null, (person) =>
    person.named ? giveName(what, person) : change("merge", what.rows, { into: person.rows }, `${what.label} → ${person.label}`));
}

function splitTracks() {
  if (!selection.size) return say("Select the tracks that are somebody else first");
  change("split", [...selection], {}, `${count(selection.size, "track")} → a new unnamed group`);
}

function markNotFaces(what = target()) {
  if (what) giveName(what, { name: "not_a_face", label: "not a face" });
}

function forgetTracks() {
  const what = target();
  if (what) change("forget", what.rows, {}, `${what.label} → left to the model`);
}

host.personTools = (person) => el("div.tools", {},
  tool(person.named ? "Rename" : "Name", "N", () => nameTracks(person)), tool("Merge into", "M", () => mergeTracks(person)),
  person.kind !== "not_a_face" && tool("Not faces", "X", () => markNotFaces(person)),
  el("span.muted", {}, "Select tracks below to move or split them"));

host.groupTools = (rows) => tool("Select", null, () => select(rows));

byId("view").addEventListener("click", (event) => {
  const tile = event.target.closest(".tile");
  if (tile) clickTile(Number(tile.dataset.row), { extend: event.shiftKey, toggle: event.ctrlKey || event.metaKey });
  else if (event.target.closest(".more")) showSelection();
});
