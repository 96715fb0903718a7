// The lines around the moment in the player, and correcting who speaks them.

const LINES_AROUND = 3;
const lineList = el("div");
const linesPanel = el("details.panel.lines", { open: innerWidth > 860 && "", hidden: "" }, el("summary", {}, "Who speaks"), lineList);
const script = { episode: -1, address: "", lines: [], drawn: "" };

/** The episode's lines. After a change, the old ones serve until the new are here. */
function currentLines() {
  if (script.episode !== player.episode) Object.assign(script, { episode: player.episode, address: "", lines: [] });
  const address = episodeAddress("/lines", { server: run.server, revision: run.revision });
  const lines = address !== script.address && cached(address)?.lines;
  if (lines) Object.assign(script, { address, lines: lines.map((line, index) => ({ ...line, index })) });
  return script.lines;
}

const isHeard = (line) => line.start <= player.seconds && player.seconds < line.end;

/** The line that is being said, or else the last one that was. */
const nearestLine = () => script.lines.find(isHeard) ?? script.lines.findLast((line) => line.start <= player.seconds) ?? script.lines[0];

function playLine(line) {
  show(player.episode, line.start);
  setPlaying(true);
  player.stopAt = line.end - 0.1; // just inside it, so that its words stay in view
}

function correctSpeaker(line = nearestLine()) {
  if (!line) return say("This episode has no lines");
  const place = [player.episode, line.index];
  const inScene = run.episodes[player.episode].rows.filter((row) => run.tracks.start[row] < line.end && run.tracks.end[row] > line.start);
  const seen = inScene.map(personOf).filter((person) => person.named);
  const forget = line.checked ? [{ ...NOBODY, name: "", label: "Forget my correction" }] : [];
  playLine(line);
  pick(`Who says “${line.text}”?`, [...new Set([...seen, ...everyCharacter(), NOBODY, ...forget])], asNewName,
    (person) => saveChange({ action: "speaker", line: place, name: person.name }));
}

function drawLines() {
  const lines = currentLines();
  const heard = lines.filter(isHeard);
  const nearest = nearestLine()?.index ?? 0;
  const key = [script.address, nearest, ...heard.map((line) => line.index)].join();
  if (key === script.drawn) return;
  script.drawn = key;
  const speaker = (line) => (line.speaker || "Unknown") + (line.checked ? " ✓" : "");
  const correcting = (line) => ({ onclick: () => correctSpeaker(line), title: "Correct the speaker (E)" });
  fill(caption, heard.map((line) => el("span", correcting(line), line.speaker && el("b", {}, `${speaker(line)}: `), line.text)));
  const first = clamp(nearest - LINES_AROUND, 0, lines.length - 2 * LINES_AROUND - 1);
  fill(lineList, lines.slice(first, first + 2 * LINES_AROUND + 1).map((line) => el("div.line", { "aria-current": String(isHeard(line)) },
    el("button.speaker", correcting(line), speaker(line)),
    el("button.quote", { onclick: () => playLine(line) }, el("q.grow", {}, line.text), el("span.muted.when", {}, clock(line.start))))));
  linesPanel.hidden = !lines.length;
}
