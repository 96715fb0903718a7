// The frame of the page, and which view the address asks for.

const SECTIONS = { characters: "Characters", unnamed: "Unnamed", timeline: "Timeline", season: "Season", together: "Together" };
let overviewScroll = 0;

function shownPerson() {
  const address = new URLSearchParams(location.hash.slice(1));
  if (address.has("track")) return personOf(Number(address.get("track")));
  return run.people.find((person) => person.named && person.name === address.get("name"));
}

function overview() {
  const embedders = [...new Set(run.episodes.map((episode) => episode.embedder))].join(", ");
  return [figures(), remarks(), peopleSections(), timelineSection(), seasonSection(), togetherSection(),
    el("footer.muted", {}, `facenamer ${run.version} · method ${run.method} · descriptors ${embedders}`,
      !host.play && [el("br"), "To watch and correct these names, run ", el("code", {}, "facenamer review"), " on this file's folder."])];
}

function drawView() {
  const person = shownPerson();
  hideTip();
  fill(byId("view"), person ? personPage(person) : overview());
  host.afterDraw();
}

/** Draw the view again, leaving the reader where they were. */
function redrawView() {
  const view = byId("view");
  const focusable = () => [...view.querySelectorAll(".card, .tile")];
  const keyOf = (item) => item.dataset.row ?? item.href;
  const scroll = scrollY;
  const place = focusable().indexOf(document.activeElement);
  const onward = focusable().slice(place).map(keyOf); // if the focused item goes, the next one takes the focus
  const lengths = [...view.querySelectorAll(".more")].map((more) => more.shown);
  drawView();
  view.querySelectorAll(".more").forEach((more, index) => more.showFirst(lengths[index] ?? 0));
  if (place >= 0) {
    const items = new Map(focusable().map((item) => [keyOf(item), item]));
    (items.get(onward.find((key) => items.has(key))) ?? focusable().at(-1))?.focus({ preventScroll: true });
  }
  scrollTo(0, scroll);
  host.afterDraw();
}

function follow(event) {
  const wasOverview = !document.querySelector(".person");
  if (wasOverview) overviewScroll = scrollY;
  if (!event || !wasOverview || shownPerson()) drawView();
  const target = Object.hasOwn(SECTIONS, location.hash.slice(1)) && byId(location.hash.slice(1));
  if (target) target.scrollIntoView();
  else if (shownPerson()) byId("view").scrollIntoView();
  else scrollTo(0, overviewScroll);
}

function startView(...tools) {
  const links = Object.entries(SECTIONS).filter(([id]) => id !== "season" || run.episodes.length > 1);
  fill(byId("top"),
    el("a.brand", { href: "#" }, el("span.logo"), el("span.word", {}, "facenamer")), el("h1", { title: run.title }, run.title),
    el("nav", {}, links.map(([id, title]) => el("a", { href: `#${id}` }, title))), tools);
  addEventListener("hashchange", follow);
  follow();
}

setRun(JSON.parse(byId("data").textContent));
