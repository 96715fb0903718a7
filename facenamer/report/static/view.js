// The frame of the page, and which view the address asks for.

const SECTIONS = { characters: "Characters", unnamed: "Unnamed", timeline: "Timeline", together: "Scenes" };
let overviewScroll = 0;

function shownPerson() {
  const address = new URLSearchParams(location.hash.slice(1));
  if (address.has("track")) return personOf(Number(address.get("track")));
  return run.people.find((person) => person.named && person.name === address.get("name"));
}

function overview() {
  const embedders = [...new Set(run.episodes.map((episode) => episode.embedder))].join(", ");
  const [problems, notices] = remarks();
  return [figures(), problems, peopleSections(), timelineSection(), togetherSection(), notices,
    el("footer.muted", {}, `facenamer ${run.version} · method ${run.method} · descriptors ${embedders}`,
      !host.play && [el("br"), "To watch and correct these names, run ", el("code", {}, "facenamer review"), " on this file's folder."])];
}

function drawView() {
  const person = shownPerson();
  hideTip();
  fill(byId("view"), person ? personPage(person) : overview());
}

function follow(event) {
  const wasOverview = !document.querySelector(".person");
  if (wasOverview) overviewScroll = scrollY;
  if (!event || !wasOverview || shownPerson()) drawView();
  const target = Object.hasOwn(SECTIONS, location.hash.slice(1)) && byId(location.hash.slice(1));
  if (target) target.scrollIntoView();
  else scrollTo(0, shownPerson() ? 0 : overviewScroll);
}

function startView(...tools) {
  fill(byId("top"),
    el("a.brand", { href: "#" }, el("span.logo"), "facenamer"), el("h1", { title: run.title }, run.title),
    el("nav", {}, Object.entries(SECTIONS).map(([id, title]) => el("a", { href: `#${id}` }, title))), tools);
  addEventListener("hashchange", follow);
  follow();
}

setRun(JSON.parse(byId("data").textContent));
