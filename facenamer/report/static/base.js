// The run, and small parts that every view uses. Text reaches the page only as text nodes, never as markup.

const PALETTE = ["#4f8cff", "#f5a03c", "#35c08e", "#f0628c", "#a583f5", "#2fbcd6", "#d9c22e", "#f27551",
  "#8cc44a", "#d873d8", "#7f9fc9", "#c7936b"];
const UNNAMED_COLOR = "#8a93a3";
const INSIDE_S = 0.02; // at the very start of a shot, a player may still show the one before

// What differs between the report and the review.
const host = {
  thumbnail: (row) => null, // the address of a track's picture
  play: null, // (episode, seconds, row), where there is a player
  personTools: (person) => null,
  groupTools: (rows) => null,
  afterDraw: () => null,
};

let run;
const colors = new Map(); // by name, so that a character keeps theirs while corrections reorder the cards

/** A column of the tracks, as columns.py packed it. */
function unpacked({ type, scale, base64 }) {
  const bytes = Uint8Array.fromBase64?.(base64) ?? Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const whole = new window[`${type}Array`](bytes.buffer);
  if (scale === 1) return whole;
  const values = new Float64Array(whole);
  for (let row = 0; row < values.length; row++) values[row] /= scale;
  return values;
}

function setRun(data) {
  run = data;
  // Most columns are not needed to open the page, so each is unpacked when it is first read.
  for (const [name, column] of Object.entries(data.tracks)) {
    const get = () => Object.defineProperty(data.tracks, name, { value: unpacked(column) })[name];
    Object.defineProperty(data.tracks, name, { get });
  }
  run.people.forEach((person, index) => {
    const named = person.kind === "character";
    if (named && !colors.has(person.name)) colors.set(person.name, PALETTE[colors.size % PALETTE.length]);
    const label = named ? person.name : person.kind === "unnamed" ? `Group ${person.group}` : "Not faces";
    Object.assign(person, { index, named, label, rows: [], color: named ? colors.get(person.name) : UNNAMED_COLOR });
  });
  run.episodes.forEach((episode, index) => Object.assign(episode, { index, rows: [] }));
  run.hostOf = new Map(run.twins);
  const { person, episode } = run.tracks;
  for (let row = 0; row < person.length; row++) {
    run.people[person[row]].rows.push(row);
    run.episodes[episode[row]].rows.push(row);
  }
}

const personOf = (row) => run.people[run.tracks.person[row]];
const shownRow = (row) => run.hostOf.get(row) ?? row; // a face that was tracked twice is shown once
const isShown = (row) => !run.hostOf.has(row);
const peopleOfKind = (kind) => run.people.filter((person) => person.kind === kind);
const trackSeconds = (row) => run.tracks.end[row] - run.tracks.start[row];
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const trackMiddle = (row) => (run.tracks.start[row] + run.tracks.end[row]) / 2;
const clamp = (value, low, high) => Math.max(Math.min(value, high), low);
const byId = (id) => document.getElementById(id);

/** The items that have each key, in order. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** An element: el("a.chip", {href, onclick, style: {"--color": c}}, children...). */
function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element[key] = value;
    else if (key === "style") Object.entries(value).forEach(([name, v]) => element.style.setProperty(name, v));
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(key, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const twoDigits = (number) => String(number).padStart(2, "0");
const percent = (share) => `${Math.round(share * 100)}%`;
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function clock(seconds) {
  const whole = Math.max(Math.floor(seconds), 0);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(whole % 60)}`;
}

function duration(seconds) {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${twoDigits(whole % 60)} s`;
  return `${Math.floor(whole / 3600)} h ${twoDigits(Math.floor(whole / 60) % 60)} min`;
}

const episodeTitle = ({ id, label, title }) => (run.episodes.length < 2 ? id : !title || title === label ? label : `${label} · ${title}`);
const moment = (episode, seconds) => (run.episodes.length > 1 ? `${run.episodes[episode].label} · ` : "") + clock(seconds);
const trackMoment = (row) => moment(run.tracks.episode[row], run.tracks.start[row]);
const playTrack = (row, seconds = run.tracks.start[row] + INSIDE_S) => goTo(run.tracks.episode[row], seconds, row);

/** Seconds from "5:00", "1:05:00" or "300"; null for what is no time. */
function parseClock(text) {
  const parts = text.trim().replace(",", ".").split(":");
  const isTime = parts.length <= 3 && parts.every((part) => /^\d+(\.\d*)?$/.test(part));
  return isTime ? parts.reduce((seconds, part) => seconds * 60 + Number(part), 0) : null;
}

/** The likeliest name of a track that was left unnamed, if it has one. */
function guessOf(row) {
  const { guess, guessConfidence } = run.tracks;
  return personOf(row).kind === "unnamed" && guess[row] >= 0 ? { name: run.names[guess[row]], confidence: guessConfidence[row] } : null;
}

const guessText = ({ name, confidence }) => `${name}? ${percent(confidence)}`;

// Corrections can empty a group, so an unnamed group is addressed by one of its tracks.
const addressOf = (person) => (person.named ? `#name=${encodeURIComponent(person.name)}` : `#track=${person.faces[0]}`);

function picture(row) {
  const src = host.thumbnail(row);
  return src && el("img", { src, alt: "", loading: "lazy", draggable: "false" });
}

function avatar(person) {
  const letter = person.named ? ([...person.name].find((c) => /[\p{L}\p{N}]/u.test(c)) ?? "·").toUpperCase() : "?";
  return el("span.avatar", { style: { "--color": person.color }, "aria-hidden": "true" }, picture(person.faces[0]) ?? letter);
}

function sureness(confidence) {
  const level = confidence >= 0.9 ? "high" : confidence >= 0.7 ? "middle" : "low";
  return el(`span.badge.${level}`, { title: "The mean probability that a track's name is right" }, `${percent(confidence)} sure`);
}

function section(id, title, note, ...children) {
  return el("section", { id }, el("div.heading", {}, el("h2", {}, title), note && el("p.muted", {}, note)), children);
}

/** Fill a container with the first of many items, and a button for the next ones. */
function paged(container, items, size, draw, first = size) {
  const more = el("button.more", { onclick: () => more.showFirst(more.shown + size) });
  more.shown = 0;
  more.showFirst = (wanted) => {
    container.append(...items.slice(more.shown, wanted).flatMap((item, index) => draw(item, more.shown + index)));
    more.shown = Math.max(more.shown, wanted);
    more.textContent = `Show more (${(items.length - more.shown).toLocaleString("en")} left)`;
    more.hidden = more.shown >= items.length;
  };
  more.showFirst(first);
  return [container, more];
}

/** Buttons of which one is pressed. */
function choice(names, chosen, choose) {
  return el("div.choice", {}, names.map((name) => el("button", { "aria-pressed": String(name === chosen), onclick: () => choose(name) }, name)));
}

function showTip(event, ...children) {
  const tip = fill(byId("tip"), children);
  tip.hidden = false;
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
  tip.style.top = `${Math.max(event.clientY - tip.offsetHeight - 12, 8)}px`;
}

const hideTip = () => (byId("tip").hidden = true);
