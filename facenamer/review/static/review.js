// The review: the report's view, with the player and the question beside it.

/** Draw the view again from the latest state, leaving the reader where they were. */
function refresh() {
  const view = byId("view");
  const focusable = () => [...view.querySelectorAll(".card, .tile")];
  const keyOf = (item) => item.dataset.row ?? item.href;
  const [scroll, place] = [scrollY, focusable().indexOf(document.activeElement)];
  const onward = focusable().slice(place).map(keyOf); // if the focused item goes, the next one takes the focus
  const lengths = [...view.querySelectorAll(".more")].map((more) => more.previousElementSibling.childElementCount);
  drawView();
  drawEpisodeLanes();
  view.querySelectorAll(".more").forEach((more, index) => more.grow(Math.max((lengths[index] ?? 0) - more.previousElementSibling.childElementCount, 0)));
  if (place >= 0) {
    const now = new Map(focusable().map((item) => [keyOf(item), item]));
    (now.get(onward.find((key) => now.has(key))) ?? focusable().at(-1))?.focus({ preventScroll: true });
  }
  scrollTo(0, scroll);
  showSelection();
  undoButton.disabled = !run.lastChange;
  updateQuestion();
}

const undoButton = tool("Undo", "Z", undo);

host.thumbnail = (row) => (run.episodes[run.tracks.episode[row]]?.thumbnails ? `/api/thumbnails/${row}?layout=${run.layout}` : null);
host.play = show;
addEventListener("hashchange", () => select([]));

document.body.classList.add("review");
document.body.append(selectionBar, toast, pickerDialog, helpDialog);
byId("layout").prepend(el("aside", {}, playerPanel, questionPanel, episodeLanes));
fill(episodeMenu, run.episodes.map((episode) => el("option", {}, episode.id))).hidden = run.episodes.length < 2;
startView(statusLight, undoButton, tool("Keys", "?", () => helpDialog.showModal()));
showStatus();
undoButton.disabled = !run.lastChange;
nextQuestion();
if (!question) show(0, 0);
listen();
