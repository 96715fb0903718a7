// The overview's figures and cards.

function figures() {
  const [characters, unnamed] = [peopleOfKind("character"), peopleOfKind("unnamed")];
  const [named, rest] = [characters, unnamed].map((people) => sum(people, (person) => person.seconds));
  const figure = (value, label) => el("div.figure", {}, el("strong", {}, value), el("span.muted", {}, label));
  const checked = sum(run.tracks.checked, Number);
  const part = (label, seconds, color) =>
    el("span", { title: `${label}: ${duration(seconds)}`, style: { "flex-grow": seconds, background: color } });
  return el("div.panel.summary", {},
    el("div.figures", {},
      figure(characters.length, characters.length === 1 ? "character" : "characters"),
      figure(percent(named / (named + rest || 1)), "of face time named"),
      figure(run.tracks.person.length.toLocaleString("en"), "face tracks"),
      figure(duration(sum(run.episodes, (episode) => episode.duration)), `in ${count(run.episodes.length, "episode")}`),
      checked > 0 && figure(checked.toLocaleString("en"), "named by you")),
    el("div.shares", {}, characters.map((p) => part(p.label, p.seconds, p.color)), rest > 0 && part("Unnamed", rest, "var(--line)")));
}

/** What could not be read, in plain sight, and what else the run said. */
function remarks() {
  const list = (kind, title, items) => items.length > 0 && el(`details.panel.remarks.${kind}`, { open: kind === "problems" },
    el("summary.muted", {}, title), el("ul", {}, items.map((item) => el("li", {}, item))));
  return [list("problems", `${count(run.problems.length, "episode")} could not be read in full`, run.problems),
    list("notices", `${count(run.notices.length, "note")} from the run`, run.notices)];
}

function quote(line, playable) {
  const parts = [el("q", {}, line.text), el("span.muted.when", {}, moment(line.episode, line.start))];
  return el("li", {}, playable ? el("button.quote", { onclick: () => host.play(line.episode, line.start) }, parts) : el("div.quote", {}, parts));
}

/** Where in the whole show a person is on screen, as a row of bars. */
function presence(person, bars = 60) {
  let total = 0;
  const offsets = run.episodes.map((episode) => (total += episode.duration) - episode.duration);
  const seconds = new Array(bars).fill(0);
  for (const row of person.rows) {
    const at = (offsets[run.tracks.episode[row]] + run.tracks.start[row]) / (total || 1);
    seconds[Math.max(Math.min(Math.floor(at * bars), bars - 1), 0)] += trackSeconds(row);
  }
  const most = Math.max(...seconds) || 1;
  return el("div.presence", { title: "On screen, from the first episode's start to the last one's end" },
    seconds.map((s) => el(s ? "i.seen" : "i", { style: { height: `${s ? 15 + (85 * s) / most : 6}%` } })));
}

function characterCard(person) {
  const pictures = person.faces.map(picture).filter(Boolean);
  return el("a.card", { href: addressOf(person), "data-person": person.index, style: { "--color": person.color } },
    el("div.who", {}, avatar(person),
      el("div.grow", {}, el("h3", { title: person.label }, person.label),
        el("span.muted", {}, `${duration(person.seconds)} · ${count(person.rows.length, "track")}`)),
      sureness(person.confidence)),
    pictures.length > 0 && el("div.strip", {}, pictures),
    presence(person),
    person.lines.length > 0 && el("ul.quotes", {}, person.lines.slice(0, 2).map((line) => quote(line, false))));
}

function groupCard(person) {
  const pictures = person.faces.slice(0, 3).map(picture).filter(Boolean);
  return el("a.card.small", { href: addressOf(person), "data-person": person.index, style: { "--color": person.color } },
    pictures.length ? el("div.strip", {}, pictures) : presence(person, 30),
    el("div", {}, el("h3", {}, person.label),
      el("span.muted", {}, `${duration(person.seconds)} · ${count(person.rows.length, "track")}`)));
}

function peopleSections() {
  const [characters, unnamed, marked] = ["character", "unnamed", "not_a_face"].map(peopleOfKind);
  const nobody = run.people.length
    ? "Nobody is named yet. Subtitles in which people are addressed by name, a transcript or a few answers in the review will name them."
    : "No faces were found.";
  return [
    section("characters", "Characters", "By screen time, with the lines that gave each name",
      characters.length ? paged(el("div.cards"), characters, 24, characterCard) : el("p.panel.muted", {}, nobody)),
    unnamed.length > 0 && section("unnamed", "Unnamed people", `${count(unnamed.length, "group")} of faces, by screen time`,
      paged(el("div.cards.small"), unnamed, 48, groupCard, 12)),
    marked.length > 0 && section("marked", "Marked as not faces", null, el("div.cards.small", {}, marked.map(groupCard))),
  ];
}
