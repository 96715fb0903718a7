// The keyboard, and the dialog that lists it.

const KEYS = {
  "The question": [
    ["1 to 6", "Answer with that name", "123456".split(""), (event) => answerOption(event.key - 1)],
    ["A", "Another name", ["a"], answerOther],
    ["U", "Nobody in the cast", ["u"], answerUnknown],
    ["F", "Not a face", ["f"], answerNotFace],
    ["Q", "Skip", ["q"], skipQuestion],
    ["W", "Show the face again", ["w"], showQuestion],
  ],
  "People and tracks": [
    ["N", "Name or rename", ["n"], () => nameTracks()],
    ["M", "Merge or move", ["m"], () => moveTracks()],
    ["S", "Split off the selection", ["s"], splitTracks],
    ["X", "Not a face", ["x"], () => markNotFaces()],
    ["Del", "Forget corrections", ["delete", "backspace"], () => forgetTracks()],
    ["E", "Correct the line's speaker", ["e"], () => correctSpeaker()],
    ["Z", "Undo", ["z", "ctrl+z"], undo],
  ],
  "Moving about": [
    ["Arrows", "Move; with Shift, select", ["arrowleft", "arrowright", "arrowup", "arrowdown"], moveFocus],
    ["Enter", "Open a card, or show a track", [], null],
    ["T", "Add a track to the selection", ["t"], toggleFocusedTile],
    ["Ctrl A", "Select all of a person", ["ctrl+a"], () => shownPerson() && select(shownPerson().rows.filter(isShown))],
    ["Esc", "Clear the selection, or go back", ["escape"], () => (selection.size ? select([]) : (location.hash = ""))],
    ["?", "This list", ["?"], () => helpDialog.showModal()],
  ],
  "The picture": [
    ["Space", "Play or pause", [" ", "k"], () => setPlaying(!player.playing)],
    ["G", "Go to a time", ["g"], () => playerTime.focus()],
    ["J L", "Five seconds back or on", ["j", "l"], (event) => seek(player.seconds + (event.key.toLowerCase() === "j" ? -5 : 5))],
    [", .", "A step back or on", [",", "."], (event) => seek(player.seconds + (event.key === "," ? -0.1 : 0.1))],
    ["B", "Select the next box", ["b"], selectNextBox],
  ],
};
const REPEATING = [",", ".", "j", "l", "arrowleft", "arrowright", "arrowup", "arrowdown"];

const helpDialog = el("dialog.help", { onclick: () => helpDialog.close() },
  el("div.body", {}, Object.entries(KEYS).map(([title, keys]) => el("div", {}, el("h3", {}, title),
    keys.map(([shown, meaning]) => el("p", {}, el("span.grow", {}, meaning), el("kbd", {}, shown)))))));

function moveFocus(event) {
  const items = [...document.querySelectorAll("#view .card, #view .tile")];
  const from = document.activeElement;
  const middle = (item) => (({ x, y, width }) => [x + width / 2, y])(item.getBoundingClientRect());
  let next = items.find((item) => middle(item)[1] > 0) ?? items[0];
  if (items.includes(from)) {
    const onward = /Right|Down/.test(event.key) ? items.slice(items.indexOf(from) + 1) : items.slice(0, items.indexOf(from)).reverse();
    const [x, y] = middle(from);
    const otherRows = onward.filter((item) => Math.abs(middle(item)[1] - y) > 4);
    const nextRow = otherRows.filter((item) => Math.abs(middle(item)[1] - middle(otherRows[0])[1]) <= 4);
    next = /Left|Right/.test(event.key) ? onward[0] : nextRow.sort((a, b) => Math.abs(middle(a)[0] - x) - Math.abs(middle(b)[0] - x))[0];
  }
  if (!next) return;
  next.focus();
  if (!next.dataset.row) return;
  if (!event.shiftKey) return playTrack(Number(next.dataset.row));
  if (!selection.size) anchorRow = Number(from.dataset.row ?? next.dataset.row);
  clickTile(Number(next.dataset.row), { extend: true });
}

function toggleFocusedTile() {
  const { row } = document.activeElement.dataset;
  if (row) clickTile(Number(row), { toggle: true });
}

function selectNextBox() {
  const rows = player.boxes.map(({ row }) => row);
  setPlaying(false);
  if (rows.length) selectBox(rows[(rows.findIndex((row) => selection.has(row)) + 1) % rows.length]);
}

function belongsToControl({ target, key }) {
  if (document.querySelector("dialog[open]") || target.matches(".time")) return true;
  return target.matches("select") ? /^Arrow|^ $/.test(key) : target.matches("input") && key.startsWith("Arrow");
}

// Firefox presses the focused button when Space comes up, whatever became of its going down.
addEventListener("keyup", (event) => event.key === " " && !belongsToControl(event) && event.preventDefault());

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.altKey || belongsToControl(event)) return;
  const key = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase();
  const action = Object.values(KEYS).flat().find(([, , keys]) => keys.includes(key))?.[3];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || REPEATING.includes(key)) action(event); // a held key must not answer question after question
});
