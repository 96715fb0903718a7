// A timeline for each episode, and the table of shared scenes.

const LANE_PX = 22;
const MOST_LANES = 12;

/** The episode's main characters, a lane each, and lanes for the rest. */
function lanesOf(episode) {
  const byPerson = new Map();
  for (const row of episode.rows) {
    const person = personOf(row);
    if (!byPerson.has(person)) byPerson.set(person, { person, label: person.label, rows: [] });
    byPerson.get(person).rows.push(row);
  }
  const all = [...byPerson.values()];
  all.forEach((lane) => (lane.seconds = sum(lane.rows, trackSeconds)));
  const named = all.filter((lane) => lane.person.named).sort((a, b) => b.seconds - a.seconds);
  const joined = (label, lanes) => ({ label, rows: lanes.flatMap((lane) => lane.rows) });
  return [
    ...named.slice(0, MOST_LANES),
    joined("Other characters", named.slice(MOST_LANES)),
    joined("Unnamed", all.filter((lane) => lane.person.kind === "unnamed")),
  ].filter((lane) => lane.rows.length);
}

function drawLanes(canvas, lanes, episode) {
  const [width, ratio] = [canvas.clientWidth, devicePixelRatio];
  Object.assign(canvas, { width: width * ratio, height: lanes.length * LANE_PX * ratio });
  const pen = canvas.getContext("2d");
  const scale = width / (episode.duration || 1);
  pen.scale(ratio, ratio);
  lanes.forEach((lane, place) => {
    pen.fillStyle = "#8a93a31a";
    pen.fillRect(0, place * LANE_PX + 4, width, LANE_PX - 8);
    for (const row of lane.rows) {
      pen.fillStyle = personOf(row).color;
      pen.fillRect(run.tracks.start[row] * scale, place * LANE_PX + 4, Math.max(trackSeconds(row) * scale, 1), LANE_PX - 8);
    }
  });
}

function ticks(seconds) {
  const step = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1200, 1800].find((s) => seconds / s <= 8) ?? Math.ceil(seconds / 28800) * 3600;
  return Array.from({ length: Math.ceil((0.96 * seconds) / step) }, (_, n) =>
    el("span", { style: { left: `${(100 * n * step) / seconds}%` } }, clock(n * step)));
}

function timeline(episode) {
  const [index, lanes] = [run.episodes.indexOf(episode), lanesOf(episode)];
  const canvas = el("canvas", { role: "img", "aria-label": `Who is on screen when in ${episode.id}`,
    style: { height: `${lanes.length * LANE_PX}px` } });
  function pointedAt(event) {
    const perPixel = episode.duration / canvas.clientWidth;
    const seconds = event.offsetX * perPixel;
    const gap = (row) => Math.max(run.tracks.start[row] - seconds, seconds - run.tracks.end[row], 0);
    const rows = lanes[Math.floor(event.offsetY / LANE_PX)]?.rows ?? [];
    return { seconds, row: rows.filter((row) => gap(row) <= 3 * perPixel).sort((a, b) => gap(a) - gap(b))[0] };
  }
  canvas.onmouseleave = hideTip;
  canvas.onmousemove = (event) => {
    const { seconds, row } = pointedAt(event);
    if (row === undefined) return showTip(event, clock(seconds));
    showTip(event, picture(row), el("div", {}, el("strong", {}, personOf(row).label),
      el("div.muted", {}, `${clock(run.tracks.start[row])} to ${clock(run.tracks.end[row])}`)));
  };
  canvas.onclick = (event) => {
    const { seconds, row } = pointedAt(event);
    if (host.play) return row === undefined ? host.play(index, seconds) : playTrack(row);
    if (row !== undefined) location.hash = addressOf(personOf(row));
  };
  const sized = new ResizeObserver(() => (canvas.isConnected ? drawLanes(canvas, lanes, episode) : sized.disconnect()));
  sized.observe(canvas);
  const label = (lane) => el(lane.person ? "a" : "span.muted", { href: lane.person && addressOf(lane.person), title: lane.label }, lane.label);
  return el("div.panel.timeline", { "data-episode": index },
    el("div.heading", {}, el("h3", {}, episode.id),
      el("span.muted", {}, `${duration(episode.duration)} · ${count(episode.rows.length, "track")}`),
      episode.damage && el("span.badge.low", {}, episode.damage)),
    el("div.lanes", {}, el("div.labels", {}, lanes.map(label)),
      el("div.plot", {}, canvas, el("div.ticks.muted", {}, ticks(episode.duration)))));
}

function timelineSection() {
  return section("timeline", "Timeline", host.play ? "Click an appearance to see it" : "Who is on screen when",
    paged(el("div.stack"), run.episodes, 24, timeline, 6));
}

function togetherSection() {
  const { scenes } = run.together;
  const people = run.together.people.map((index) => run.people[index]);
  if (people.length < 2) return null;
  const pairs = people.flatMap((_, a) => people.slice(0, a).map((_, b) => [b, a])).sort(([a, b], [c, d]) => scenes[c][d] - scenes[a][b]);
  const most = scenes[pairs[0][0]][pairs[0][1]] || 1;
  function cell(a, b) {
    const title = a === b ? `${people[a].label} is in ${count(scenes[a][a], "scene")}`
      : `${people[a].label} and ${people[b].label} share ${count(scenes[a][b], "scene")}`;
    return el(a === b ? "td.muted" : "td.shared", { title, style: { "--share": percent((0.7 * scenes[a][b]) / most) } }, scenes[a][b] || "");
  }
  const pair = ([a, b]) => el("li", {}, avatar(people[a]), avatar(people[b]),
    el("span.grow", {}, `${people[a].label} and ${people[b].label}`), el("span.muted", {}, count(scenes[a][b], "scene")));
  return section("together", "Who shares scenes", "Scenes in which both are seen",
    el("div.panel.together", {},
      el("table", {},
        el("tr", {}, el("td"), people.map((person) => el("th", { scope: "col", title: person.label, "aria-label": person.label }, avatar(person)))),
        people.map((person, a) => el("tr", {},
          el("th", { scope: "row" }, el("a", { href: addressOf(person) }, person.label)), people.map((_, b) => cell(a, b))))),
      el("ol.pairs", {}, pairs.filter(([a, b]) => scenes[a][b]).slice(0, Math.max(people.length, 3)).map(pair))));
}
