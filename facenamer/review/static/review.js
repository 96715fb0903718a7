// The review: the report's view, with the player and the question beside it.

const undoButton = tool("Undo", "Z", undo);

/** Draw everything again from the latest state. */
function refresh() {
  redrawView();
  drawEpisodeLanes();
  undoButton.disabled = !run.lastChange;
  updateQuestion();
}

function keepPosition() {
  const { episode, seconds, row } = player;
  sessionStorage.setItem(run.layout, JSON.stringify({ episode, seconds, row, scroll: scrollY, hash: location.hash }));
}

function restorePosition() {
  const kept = JSON.parse(sessionStorage.getItem(run.layout));
  if (kept) show(kept.episode, kept.seconds, kept.row);
  else if (!question) show(0, 0);
  if (kept?.hash === location.hash) scrollTo(0, kept.scroll);
}

/** In a narrow window the player covers the top of the page, and whatever is scrolled to must clear it. */
function measurePinned() {
  const isOver = getComputedStyle(playerPanel.parentElement).display === "contents";
  document.documentElement.style.setProperty("--pinned", `${isOver ? playerPanel.offsetHeight : 0}px`);
}

host.thumbnail = (row) =>
  (run.episodes[run.tracks.episode[row]]?.thumbnails ? addressFor(`/api/thumbnails/${row}`, { layout: run.layout }) : null);
host.play = show;
host.afterDraw = showSelection;
addEventListener("hashchange", () => select([]));
addEventListener("pagehide", keepPosition);
history.scrollRestoration = "manual";

document.body.classList.add("review");
document.body.append(selectionBar, dialog, helpDialog);
byId("layout").prepend(el("aside", {}, playerPanel, questionPanel, episodeLanes, linesPanel));
new ResizeObserver(measurePinned).observe(playerPanel);
fill(episodeMenu, run.episodes.map((episode) => el("option", { title: episode.id }, episode.label))).hidden = run.episodes.length < 2;
nextQuestion();
measurePinned();
startView(statusLight, undoButton, tool("Keys", "?", () => helpDialog.showModal()));
showStatus();
undoButton.disabled = !run.lastChange;
restorePosition();
listen();
