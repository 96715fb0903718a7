// One person's page: the lines behind the name, and every appearance, group by group.

const IN_ORDER = "In order";
const ORDERS = {
  [IN_ORDER]: (a, b) => run.tracks.episode[a] - run.tracks.episode[b] || run.tracks.start[a] - run.tracks.start[b],
  "Least sure first": (a, b) => run.tracks.confidence[a] - run.tracks.confidence[b] || run.tracks.likeness[a] - run.tracks.likeness[b],
  "Least alike first": (a, b) => run.tracks.likeness[a] - run.tracks.likeness[b],
};
const TILES_A_PAGE = 120;
const DOUBTFUL = 0.9;
let order = IN_ORDER;

function tile(row) {
  const { confidence, checked, number, episode, start } = run.tracks;
  const guess = guessOf(row);
  const verdict = checked[row] ? "corrected by you" : guess ? guessText(guess) : `${percent(confidence[row])} sure`;
  const title = `Track ${number[row]} · ${trackMoment(row)} · ${verdict}`;
  const isDoubtful = personOf(row).named && confidence[row] < DOUBTFUL;
  const needsEpisode = run.episodes.length > 1 && order !== IN_ORDER;
  return el(host.play ? "button.tile" : "div.tile", { "data-row": row, title, "aria-label": title },
    picture(row) ?? el("span.blank", {}, el("strong", {}, `#${number[row]}`), duration(trackSeconds(row))),
    checked[row] ? el("span.mark.checked", {}, "✓") : isDoubtful && el("span.mark", {}, percent(confidence[row])),
    el("span.caption", {}, needsEpisode && el("span", {}, run.episodes[episode[row]].label), el("span", {}, clock(start[row]))),
    guess && guess.name !== personOf(row).guess?.name && el("span.caption.guess", {}, `${guess.name}?`));
}

/** Tiles in the chosen order. In order of time, each episode has a heading. */
function tiles(rows) {
  const sorted = rows.filter(isShown).sort(ORDERS[order]);
  const episodeAt = (place) => run.episodes[run.tracks.episode[sorted[place]]];
  const opensEpisode = (place) => order === IN_ORDER && run.episodes.length > 1 && episodeAt(place) !== episodeAt(place - 1);
  const draw = (row, place) => (opensEpisode(place) ? [el("h4", { title: episodeAt(place).id }, episodeTitle(episodeAt(place))), tile(row)] : tile(row));
  return paged(el("div.tiles"), sorted, TILES_A_PAGE, draw);
}

function groupsOf(person) {
  const groups = groupBy(person.rows, (row) => run.tracks.group[row]);
  const all = [...groups].map(([group, rows]) => ({ title: `Group ${group}`, rows })).sort((a, b) => b.rows.length - a.rows.length);
  const strays = all.slice(1).filter(({ rows }) => rows.length < 3);
  if (strays.length < 2) return all;
  return [...all.slice(0, -strays.length), { title: "Scattered tracks", rows: strays.flatMap(({ rows }) => rows) }];
}

function personPage(person) {
  const groups = groupsOf(person);
  const episodes = new Set(person.rows.map((row) => run.tracks.episode[row])).size;
  function reorder(name) {
    order = name;
    redrawView();
  }
  const groupPanel = ({ title, rows }) => el("div.group", {},
    groups.length > 1 && el("div.heading", {}, el("h3", {}, title),
      el("span.muted.grow", {}, `${duration(sum(rows, trackSeconds))} · ${count(rows.length, "track")}`), host.groupTools(rows)),
    tiles(rows));
  return el("div.person", { style: { "--color": person.color } },
    el("a.back", { href: "#" }, "← Everyone"),
    el("div.panel", {},
      el("div.who", {}, avatar(person),
        el("div.grow", {}, el("h2", {}, person.label),
          el("span.muted", {}, `${duration(person.seconds)} on screen · ${count(person.rows.length, "track")} · ${count(episodes, "episode")}`)),
        person.named && sureness(person.confidence), person.guess && el("span.badge.middle", {}, guessText(person.guess))),
      presence(person, 120), host.personTools(person)),
    el("section", {},
      el("div.heading", {}, el("h2.wide", {}, "Appearances"), choice(Object.keys(ORDERS), order, reorder)),
      el("div.stack", {}, groups.map(groupPanel))),
    person.lines.length > 0 && section("lines", "Lines that gave the name", "The strongest first",
      el("ul.panel.quotes", {}, person.lines.map((line) => quote(line, true)))));
}
