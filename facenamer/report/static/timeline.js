// An episode's timeline: its scenes and people in lanes, a cursor, and who is on screen at the cursor.

const LANE_PX = 22;
const MOST_LANES = 12;
const ZOOM_STEP = 3;
const SHORTEST_SPAN_S = 5;
const TICK_PX = 70; // at least, between ticks
const TICK_STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400];

const cursor = { episode: -1, seconds: 0 };
const stretches = new Map(); // by episode: the {from, span} that is in view

function setCursor(episode, seconds) {
  if (episode === cursor.episode && seconds === cursor.seconds) return;
  Object.assign(cursor, { episode, seconds });
  document.querySelectorAll(".timeline").forEach((panel) => panel.followCursor());
}

/** Show a moment: in the player, or else on its timeline. */
function goTo(episode, seconds, row = null) {
  if (host.play) return host.play(episode, seconds, row);
  setCursor(episode, clamp(seconds, 0, run.episodes[episode].duration));
  if (shownPerson()) {
    history.pushState(null, "", "#");
    drawView();
  }
  byId("timeline").querySelector(".more").showFirst(episode + 1);
  document.querySelector(`.timeline[data-episode="${episode}"]`).scrollIntoView({ block: "nearest" });
}

const sceneAt = (episode, seconds) => Math.max(episode.scenes.findLastIndex((start) => start <= seconds), 0);
const sceneEnd = (episode, scene) => episode.scenes[scene + 1] ?? episode.duration;
const sceneTimes = (episode, scene) => `${clock(episode.scenes[scene])} to ${clock(sceneEnd(episode, scene))}`;

/** A track's end is where the next shot may begin. One of a single face lasts a moment all the same. */
function isOnScreen(row, seconds) {
  const start = run.tracks.start[row];
  return start <= seconds && seconds < Math.max(run.tracks.end[row], start + 2 * INSIDE_S);
}

/** A field that shows a time, and goes to one that is typed. */
function timeField(episodeIndex) {
  const field = el("input.time", { type: "text", placeholder: "0:00", "aria-label": "Go to a time, such as 5:00", autocomplete: "off" });
  field.onfocus = () => field.select();
  field.oninput = () => field.setCustomValidity("");
  field.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    const seconds = parseClock(field.value);
    const { index, duration: length } = run.episodes[episodeIndex()];
    field.setCustomValidity(seconds === null || seconds > length ? `Type a time from 0:00 to ${clock(length)}` : "");
    if (!field.reportValidity()) return;
    field.blur();
    goTo(index, seconds);
  };
  field.show = (text) => {
    if (document.activeElement !== field && field.value !== text) field.value = text;
  };
  return field;
}

/** The scenes, the episode's main characters, a lane each, and lanes for the rest. */
function lanesOf(episode) {
  const byPerson = groupBy(episode.rows, personOf);
  const all = [...byPerson].map(([person, rows]) => ({ person, label: person.label, rows, seconds: sum(rows, trackSeconds) }));
  const named = all.filter((lane) => lane.person.named).sort((a, b) => b.seconds - a.seconds);
  const joined = (label, lanes) => ({ label, rows: lanes.flatMap((lane) => lane.rows) });
  const rest = [joined("Other characters", named.slice(MOST_LANES)), joined("Unnamed", all.filter((lane) => lane.person.kind === "unnamed"))];
  return [{ label: "Scenes", rows: [] }, ...named.slice(0, MOST_LANES), ...rest.filter((lane) => lane.rows.length)];
}

function drawLanes(canvas, lanes, episode, { from, span }) {
  const width = canvas.clientWidth;
  Object.assign(canvas, { width: width * devicePixelRatio, height: lanes.length * LANE_PX * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "10px system-ui, sans-serif";
  const xOf = (seconds) => clamp(((seconds - from) / span) * width, -2, width + 2);
  function bar(lane, start, end, color) {
    pen.fillStyle = color;
    pen.fillRect(xOf(start), lane * LANE_PX + 4, Math.max(xOf(end) - xOf(start), 1), LANE_PX - 8);
  }
  lanes.forEach((lane, place) => {
    bar(place, from, from + span, `${UNNAMED_COLOR}1a`);
    lane.rows.forEach((row) => bar(place, run.tracks.start[row], run.tracks.end[row], personOf(row).color));
  });
  episode.scenes.forEach((start, scene) => {
    const end = sceneEnd(episode, scene);
    bar(0, start, end, UNNAMED_COLOR + (scene % 2 ? "33" : "77"));
    pen.fillStyle = getComputedStyle(canvas).color;
    if (xOf(end) - xOf(start) > 20) pen.fillText(scene + 1, xOf(start) + 4, LANE_PX - 7);
  });
}

function ticks({ from, span }, width) {
  const step = TICK_STEPS_S.find((seconds) => (seconds / span) * width >= TICK_PX) ?? span;
  const marks = [];
  for (let at = Math.ceil(from / step) * step; at < from + span; at += step) {
    const left = ((at - from) / span) * width;
    const labelWidth = 8 + 7 * clock(at).length;
    if (left + labelWidth <= width) marks.push(el("span", { style: { left: `${left}px` } }, clock(at)));
  }
  return marks;
}

function whoIsThere(episode, seconds) {
  const rows = episode.rows.filter((row) => isOnScreen(row, seconds) && personOf(row).kind !== "not_a_face");
  return [...new Set(rows.map(personOf))];
}

function timeline(episode) {
  const { index } = episode;
  const length = episode.duration || 1;
  const lanes = lanesOf(episode);
  const inView = () => stretches.get(index) ?? { from: 0, span: length };
  const canvas = el("canvas", { role: "img", "aria-label": `Who is on screen when in ${episode.id}`, style: { height: `${lanes.length * LANE_PX}px` } });
  const axis = el("div.ticks.muted");
  const needle = el("i.needle");
  const field = timeField(() => index);
  const there = el("div.there.chips");
  const slider = el("input.pan", { type: "range", step: "any", "aria-label": "Move along the timeline", oninput: () => look(Number(slider.value), inView().span) });
  const zoomButton = (text, label, factor) => el("button", { "aria-label": label, title: label, onclick: () => zoom(factor) }, text);
  const zoomOut = zoomButton("−", "Zoom out", ZOOM_STEP);

  function look(from, span) {
    stretches.set(index, { from: clamp(from, 0, length - span), span });
    document.querySelectorAll(`.timeline[data-episode="${index}"]`).forEach((each) => each.draw());
  }

  /** The moment `fixed` stays where it is. */
  function zoom(factor, fixed) {
    const { from, span } = inView();
    const hasCursor = cursor.episode === index && cursor.seconds >= from && cursor.seconds <= from + span;
    fixed ??= hasCursor ? cursor.seconds : from + span / 2;
    const newSpan = Math.min(Math.max(span * factor, SHORTEST_SPAN_S), length);
    look(fixed - ((fixed - from) * newSpan) / span, newSpan);
  }

  function draw() {
    const { from, span } = inView();
    drawLanes(canvas, lanes, episode, inView());
    fill(axis, ticks(inView(), canvas.clientWidth));
    zoomOut.disabled = span > 0.999 * length;
    Object.assign(slider, { max: length - span, value: from, hidden: zoomOut.disabled });
    drawCursor();
  }

  let listed = null;
  function drawCursor() {
    const { from, span } = inView();
    const isHere = cursor.episode === index;
    needle.hidden = !isHere;
    needle.style.left = `${(100 * (cursor.seconds - from)) / span}%`;
    field.show(isHere ? clock(cursor.seconds) : "");
    const people = isHere ? whoIsThere(episode, cursor.seconds) : [];
    const title = isHere ? `Scene ${sceneAt(episode, cursor.seconds) + 1}, on screen:` : "Click, or type a time, to see who is on screen";
    const key = title + people.map((person) => person.index);
    if (key === listed) return; // a link that is replaced under the pointer cannot be clicked
    listed = key;
    fill(there, el("span.muted", {}, title), isHere && !people.length && el("span.muted", {}, "nobody"),
      people.map((person) => el("a.chip", { href: addressOf(person) }, avatar(person), el("span", {}, person.label))));
  }

  function followCursor() {
    const { from, span } = inView();
    const hasLeft = cursor.episode === index && (cursor.seconds < from || cursor.seconds > from + span);
    hasLeft ? look(cursor.seconds - span / 4, span) : drawCursor();
  }

  function pointedAt(event) {
    const { from, span } = inView();
    const perPixel = span / canvas.clientWidth;
    const seconds = from + event.offsetX * perPixel;
    const lane = Math.floor(event.offsetY / LANE_PX);
    const gap = (row) => Math.max(run.tracks.start[row] - seconds, seconds - run.tracks.end[row], 0);
    // A bar is at least a pixel wide, so the pointer may be on it and just outside its time.
    const row = (lanes[lane]?.rows ?? []).filter((each) => gap(each) <= perPixel).sort((a, b) => gap(a) - gap(b))[0];
    return { seconds, row, scene: lane === 0 ? sceneAt(episode, seconds) : undefined };
  }

  canvas.onmouseleave = hideTip;
  canvas.onmousemove = (event) => {
    const { seconds, row, scene } = pointedAt(event);
    const text = (title, times) => el("div", {}, el("strong", {}, title), el("div.muted", {}, times));
    if (scene !== undefined) showTip(event, text(`Scene ${scene + 1}`, sceneTimes(episode, scene)));
    else if (row === undefined) showTip(event, clock(seconds));
    else showTip(event, picture(row), text(personOf(row).label, `${clock(run.tracks.start[row])} to ${clock(run.tracks.end[row])}`));
  };
  canvas.onclick = (event) => {
    const { seconds, row, scene } = pointedAt(event);
    if (scene !== undefined) goTo(index, episode.scenes[scene] + INSIDE_S);
    else if (row === undefined) goTo(index, seconds);
    else playTrack(row, clamp(seconds, run.tracks.start[row] + INSIDE_S, run.tracks.end[row] - INSIDE_S));
  };
  canvas.onwheel = (event) => {
    const { from, span } = inView();
    if (event.ctrlKey) zoom(Math.exp(event.deltaY / 200), pointedAt(event).seconds);
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) look(from + (event.deltaX * span) / canvas.clientWidth, span);
    else return;
    event.preventDefault();
  };
  const sized = new ResizeObserver(() => (canvas.isConnected ? draw() : sized.disconnect()));
  sized.observe(canvas);

  const label = (lane) => el(lane.person ? "a" : "span.muted", { href: lane.person && addressOf(lane.person), title: lane.label }, lane.label);
  const panel = el("div.panel.timeline", { "data-episode": index },
    el("div.heading", {}, el("h3.wide", { title: episode.id }, episodeTitle(episode)), episode.damage && el("span.badge.low", {}, episode.damage),
      el("div.controls", {}, field, el("span.muted", {}, `of ${clock(length)}`), zoomOut, zoomButton("+", "Zoom in", 1 / ZOOM_STEP))),
    el("div.lanes", {}, el("div.labels", {}, lanes.map(label)), el("div.plot", {}, canvas, needle, axis, slider)), there);
  return Object.assign(panel, { draw, followCursor });
}

function timelineSection() {
  return section("timeline", "Timeline", "Who is on screen when. Ctrl and the wheel zoom too", paged(el("div.stack"), run.episodes, 12, timeline, 6));
}
