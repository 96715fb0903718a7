// Each character over the season, and who shares scenes with whom.

const MEASURES = {
  "On screen": { key: "screen", text: duration },
  Speaking: { key: "speaking", text: duration },
  Lines: { key: "lines", text: (lines) => count(lines, "line") },
};
const MOST_EPISODE_TICKS = 6;
const BAR_WIDTH = 0.85; // of an episode's room
let measure = "On screen";

/** A bar for each episode. They are one shape, since an element for each would slow a long show's page. */
function barChart(values, most, text) {
  const corner = (place, value) => `${(100 * place) / values.length}% ${100 - (100 * value) / most}%`;
  const bar = (value, index) => [corner(index, 0), corner(index, value), corner(index + BAR_WIDTH, value), corner(index + BAR_WIDTH, 0)];
  function point(event) {
    const index = clamp(Math.floor((event.offsetX / event.currentTarget.clientWidth) * values.length), 0, values.length - 1);
    showTip(event, `${run.episodes[index].label}: ${text(values[index])}`);
  }
  return el("div.bars", { onmousemove: point, onmouseleave: hideTip }, el("i", { style: { "clip-path": `polygon(${values.flatMap(bar)})` } }));
}

function seasonSection() {
  if (run.episodes.length < 2 || !run.season.length) return null;
  const { key, text } = MEASURES[measure];
  const total = (character) => sum(character[key], Number);
  const characters = run.season.filter(total).sort((a, b) => total(b) - total(a));
  const most = Math.max(...characters.map((character) => Math.max(...character[key])));
  const row = (character) => el("div.series", { style: { "--color": colors.get(character.name) ?? UNNAMED_COLOR } },
    el("span.label", { title: character.name }, character.name), barChart(character[key], most, text), el("span.muted", {}, text(total(character))));
  const every = Math.ceil(run.episodes.length / MOST_EPISODE_TICKS);
  const tick = ({ index, label }) => index % every === 0 && el("span", { style: { "flex-grow": Math.min(every, run.episodes.length - index) } }, label);
  function choose(name) {
    measure = name;
    redrawView();
  }
  return el("section", { id: "season" },
    el("div.heading", {}, el("h2.wide", {}, "Over the season"), choice(Object.keys(MEASURES), measure, choose)),
    el("div.panel", {}, el("div.series", {}, el("span"), el("div.episodes.muted", {}, run.episodes.map(tick))), paged(el("div"), characters, 24, row, 8)));
}

/** The scenes in which all of these people are seen, as {episode, scene}. */
function scenesWith(people) {
  function scenesOf(person) {
    return new Map(person.rows.map((row) => {
      const episode = run.episodes[run.tracks.episode[row]];
      const scene = sceneAt(episode, trackMiddle(row));
      return [`${episode.index} ${scene}`, { episode, scene }];
    }));
  }
  const [first, ...others] = people.map(scenesOf);
  const shared = [...first].filter(([key]) => others.every((scenes) => scenes.has(key))).map(([, found]) => found);
  return shared.sort((a, b) => a.episode.index - b.episode.index || a.scene - b.scene);
}

function togetherSection() {
  const { scenes } = run.together;
  const people = run.together.people.map((index) => run.people[index]);
  if (people.length < 2) return null;
  const pairs = people.flatMap((_, a) => people.slice(0, a).map((_, b) => [b, a])).sort(([a, b], [c, d]) => scenes[c][d] - scenes[a][b]);
  const most = scenes[pairs[0][0]][pairs[0][1]] || 1;
  const list = el("div.scenes");
  const titleOf = (a, b) => (a === b ? `${people[a].label} is in ${count(scenes[a][a], "scene")}`
    : `${people[a].label} and ${people[b].label} share ${count(scenes[a][b], "scene")}`);
  const sceneButton = ({ episode, scene }) => el("button.chip",
    { title: `Scene ${scene + 1}: ${sceneTimes(episode, scene)}`, onclick: () => goTo(episode.index, episode.scenes[scene] + INSIDE_S) },
    moment(episode.index, episode.scenes[scene]));
  function listScenes(a, b) {
    fill(list, el("h3", {}, titleOf(a, b)), paged(el("div.chips"), scenesWith([people[a], people[b]]), 120, sceneButton, 40));
    list.scrollIntoView({ block: "nearest" });
  }
  const cell = (a, b) => el(a === b ? "td.muted" : "td.shared", { style: { "--share": percent((0.7 * scenes[a][b]) / most) } },
    scenes[a][b] > 0 && el("button", { title: titleOf(a, b), onclick: () => listScenes(a, b) }, scenes[a][b]));
  const name = (person, scope) => el("th", { scope }, el("a", { href: addressOf(person), title: person.label }, person.label));
  const pair = ([a, b]) => el("li", {}, el("button", { onclick: () => listScenes(a, b) }, avatar(people[a]), avatar(people[b]),
    el("span.grow", {}, `${people[a].label} and ${people[b].label}`), el("span.muted", {}, count(scenes[a][b], "scene"))));
  return section("together", "Who shares scenes", "Click a number to list the scenes in which both are seen",
    el("div.panel.together", {},
      el("div.matrix", {}, el("table", {}, el("tr", {}, el("th"), people.map((person) => name(person, "col"))),
        people.map((person, a) => el("tr", {}, name(person, "row"), people.map((_, b) => cell(a, b)))))),
      el("ol.pairs", {}, pairs.filter(([a, b]) => scenes[a][b]).slice(0, Math.max(people.length, 3)).map(pair)), list));
}
