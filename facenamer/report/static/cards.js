// The overview's figures and cards.

const REASON_KINDS = {
  speaks: "Spoken by", "is tagged": "Spoken by",
  introduces: "Own name", addressed: "Said to", "talked about": "Said about", acts: "Direction",
};

function figures() {
  const characters = peopleOfKind("character");
  const named = sum(characters, (person) => person.seconds);
  const rest = sum(peopleOfKind("unnamed"), (person) => person.seconds);
  const figure = (value, label) => el("div.figure", {}, el("strong", {}, value), el("span.muted", {}, label));
  const part = (label, seconds, color) =>
    el("span", { title: `${label}: ${duration(seconds)}`, style: { "flex-grow": seconds, background: color } });
  return el("div.panel.summary", {},
    el("div.figures", {},
      figure(characters.length, characters.length === 1 ? "character" : "characters"),
      figure(percent(named / (named + rest || 1)), "of face time named"),
      figure(run.tracks.person.length.toLocaleString("en"), "face tracks"),
      figure(duration(sum(run.episodes, (episode) => episode.duration)), `in ${count(run.episodes.length, "episode")}`),
      run.checked > 0 && figure(run.checked.toLocaleString("en"), "named by you")),
    el("div.shares", {}, characters.map((p) => part(p.label, p.seconds, p.color)), rest > 0 && part("Unnamed", rest, "var(--line)")));
}

/** What could not be read, and what else the run said, such as why few faces are named. */
function remarks() {
  const list = (kind, title, items) => items.length > 0 && el(`details.panel.remarks.${kind}`, { open: "" },
    el("summary.muted", {}, title), el("ul", {}, items.map((item) => el("li", {}, item))));
  return [list("problems", `${count(run.problems.length, "episode")} could not be read in full`, run.problems),
    list("notices", `${count(run.notices.length, "note")} from the run`, run.notices)];
}

function quote(line, playable) {
  const parts = [line.kind && el("span.kind", {}, REASON_KINDS[line.kind] ?? line.kind), el("q.grow", {}, line.text),
    el("span.muted.when", {}, moment(line.episode, line.start))];
  return el("li", {}, playable ? el("button.quote", { onclick: () => goTo(line.episode, line.start) }, parts) : el("div.quote", {}, parts));
}

/** Where in the whole show a person is on screen, as a row of bars. */
function presence(person, bars = 60) {
  let total = 0;
  const offsets = run.episodes.map((episode) => (total += episode.duration) - episode.duration);
  const seconds = new Array(bars).fill(0);
  const { episode, start, end } = run.tracks;
  for (const row of person.rows) {
    const at = (offsets[episode[row]] + start[row]) / (total || 1);
    seconds[clamp(Math.floor(at * bars), 0, bars - 1)] += end[row] - start[row];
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
    el("div", {}, el("h3", {}, person.label), person.guess && el("p.guess", {}, guessText(person.guess)),
      el("span.muted", {}, `${duration(person.seconds)} · ${count(person.rows.length, "track")}`)));
}

function facelessCast() {
  const seen = new Set(peopleOfKind("character").map((person) => person.name));
  const names = run.cast.filter((name) => !seen.has(name));
  return names.length > 0 && el("div.panel.faceless", {}, el("h3", {}, "In the cast, with no face"),
    paged(el("div.chips"), names, 200, (name) => el("span.chip", {}, name), 24));
}

/** Each cast photo beside the face that is most like it, so that a photo that misleads can be found. */
function photoSection() {
  function photoCard({ file, name, row }) {
    const person = personOf(row);
    const differs = person.name !== name;
    return el("a.card.photo", { href: `#track=${row}`, onclick: () => host.play && playTrack(row), style: { "--color": person.color } },
      el("div.who", {}, el("span.avatar", {}, picture(row)),
        el("div.grow", {}, el("p", {}, file), el("span.muted", {}, `Most like the face at ${trackMoment(row)}`)),
        el(differs ? "span.badge.middle" : "span.badge.high", {}, person.label)));
  }
  return run.photos.length > 0 && section("photos", "Cast photos", "If a photo shows somebody else than its face here, remove it and run again",
    paged(el("div.cards"), run.photos, 48, photoCard, 12));
}

function peopleSections() {
  const [characters, unnamed, marked] = ["character", "unnamed", "not_a_face"].map(peopleOfKind);
  const nobody = run.people.length
    ? "Nobody is named yet. Subtitles in which people are addressed by name, a transcript or a few answers in the review will name them."
    : "No faces were found.";
  return [
    section("characters", "Characters", "By screen time, with the lines that gave each name",
      characters.length ? paged(el("div.cards"), characters, 24, characterCard) : el("p.panel.muted", {}, nobody), facelessCast()),
    unnamed.length > 0 && section("unnamed", "Unnamed people", `${count(unnamed.length, "group")} of faces, by screen time`,
      paged(el("div.cards.small"), unnamed, 48, groupCard, 12)),
    marked.length > 0 && section("marked", "Marked as not faces", null, el("div.cards.small", {}, marked.map(groupCard))),
    photoSection(),
  ];
}
