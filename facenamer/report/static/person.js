// One person's page: the lines behind the name, and every appearance, group by group.

const ORDERS = {
  "In order": (a, b) => run.tracks.episode[a] - run.tracks.episode[b] || run.tracks.start[a] - run.tracks.start[b],
  "Least sure first": (a, b) => run.tracks.confidence[a] - run.tracks.confidence[b] || run.tracks.likeness[a] - run.tracks.likeness[b],
  "Least alike first": (a, b) => run.tracks.likeness[a] - run.tracks.likeness[b],
};
const TILES_A_PAGE = 120;
let order = "In order";

function tile(row) {
  const { confidence, checked, number, episode, start } = run.tracks;
  const image = picture(row);
  const title = `Track ${number[row]} · ${trackMoment(row)} · ${checked[row] ? "named by you" : `${percent(confidence[row])} sure`}`;
  return el(host.play ? "button.tile" : "div.tile", { "data-row": row, title, "aria-label": title },
    image ?? el("span.blank", {}, el("strong", {}, `#${number[row]}`), duration(trackSeconds(row))),
    checked[row] ? el("span.mark.checked", {}, "✓") : confidence[row] < 0.7 && el("span.mark", {}, percent(confidence[row])),
    el("span.caption", {}, run.episodes.length > 1 && el("span", {}, run.episodes[episode[row]].id), el("span", {}, clock(start[row]))));
}

function groupsOf(person) {
  const groups = new Map();
  for (const row of person.rows) {
    const group = person.kind === "not_a_face" ? 0 : run.tracks.group[row];
    if (!groups.has(group)) groups.set(group, []);
    groups.get(group).push(row);
  }
  const all = [...groups].map(([group, rows]) => ({ title: `Group ${group}`, rows })).sort((a, b) => b.rows.length - a.rows.length);
  const strays = all.slice(1).filter(({ rows }) => rows.length < 3);
  if (strays.length < 2) return all;
  return [...all.slice(0, -strays.length), { title: "Scattered tracks", rows: strays.flatMap(({ rows }) => rows) }];
}

function personPage(person) {
  const groups = groupsOf(person);
  const episodes = new Set(person.rows.map((row) => run.tracks.episode[row])).size;
  const orderButton = (name) =>
    el("button", { "aria-pressed": String(name === order), onclick: () => { order = name; drawView(); } }, name);
  const groupPanel = ({ title, rows }) => el("div.group", {},
    groups.length > 1 && el("div.heading", {}, el("h3", {}, title),
      el("span.muted.grow", {}, `${duration(sum(rows, trackSeconds))} · ${count(rows.length, "track")}`), host.groupTools(rows)),
    paged(el("div.tiles"), rows.sort(ORDERS[order]), TILES_A_PAGE, tile));
  return el("div.person", { style: { "--color": person.color } },
    el("a.back", { href: "#" }, "← Everyone"),
    el("div.panel", {},
      el("div.who", {}, avatar(person),
        el("div.grow", {}, el("h2", {}, person.label),
          el("span.muted", {}, `${duration(person.seconds)} on screen · ${count(person.rows.length, "track")} · ${count(episodes, "episode")}`)),
        person.named && sureness(person.confidence)),
      presence(person, 120), host.personTools(person)),
    el("section", {},
      el("div.heading", {}, el("h2.grow", {}, "Appearances"), el("div.choice", {}, Object.keys(ORDERS).map(orderButton))),
      el("div.stack", {}, groups.map(groupPanel))),
    person.lines.length > 0 && section("lines", "Lines that gave the name", "The strongest first",
      el("ul.panel.quotes", {}, person.lines.map((line) => quote(line, host.play)))));
}
