// The picture, with boxes and names over it. It is the browser's own video where that keeps true time, and else
// frames that the server decodes. Imported tracks have neither, and their boxes move over an empty stage.

const FACES_WINDOW_S = 20;
const STRIP_S = 2;
const HOLD_S = 0.15; // how long a box outlasts its track's last face

const player = { episode: -1, mode: "none", seconds: 0, playing: false, row: null, boxes: [], note: "" };
const video = el("video", { playsinline: "", preload: "auto" });
const overlay = el("canvas", { role: "img", "aria-label": "The picture, with a box on each face" });
const caption = el("p.subtitle");
const stageNote = el("p.note");
const stage = el("div.stage", {}, video, overlay, stageNote, caption);
const playButton = el("button.play", { onclick: () => setPlaying(!player.playing), title: "Play or pause (K)", "aria-label": "Play or pause" });
const scrubber = el("input.grow", { type: "range", min: 0, step: 0.1, "aria-label": "Time", oninput: () => seek(Number(scrubber.value)) });
const readout = el("span.muted.readout");
const episodeMenu = el("select", { "aria-label": "Episode", onchange: () => show(episodeMenu.selectedIndex, 0) });
const episodeLanes = el("div");
const playerPanel = el("div.player", {}, stage, el("div.transport", {}, playButton, scrubber, readout, episodeMenu));

/** What the server has for an address: the value once it is here, and undefined until then. */
const fetched = new Map();
const awaited = new Set();
function cached(address, prepare = (value) => value) {
  // Few at a time, or dragging the scrubber would queue up work for moments long past.
  if (!fetched.has(address) && !awaited.has(address) && awaited.size < 3) {
    awaited.add(address);
    ask(address).then(prepare).catch((error) => ({ error: error.message })).then((value) => {
      if (fetched.size >= 24) fetched.delete(fetched.keys().next().value);
      if (value.error) setTimeout(() => fetched.delete(address), 3000);
      awaited.delete(address);
      fetched.set(address, value);
      redraw();
    });
  }
  return fetched.get(address);
}

function facesAround(seconds) {
  const start = Math.floor(seconds / FACES_WINDOW_S) * FACES_WINDOW_S;
  return cached(`/api/episodes/${player.episode}/faces?start=${start}&seconds=${FACES_WINDOW_S}`);
}

async function decodeFrame({ time, jpeg }) {
  const image = el("img", { src: `data:image/jpeg;base64,${jpeg}` });
  await image.decode();
  return { time, image };
}

const framesFrom = (start, seconds) => cached(`/api/episodes/${player.episode}/frames?start=${start}&seconds=${seconds}`,
  async ({ frames }) => ({ frames: await Promise.all(frames.map(decodeFrame)) }));

let lastFrame = null;
/** The decoded frame for now, or undefined while it is on its way. */
function decodedFrame() {
  const start = Math.floor(player.seconds / STRIP_S) * STRIP_S;
  const strip = player.playing ? framesFrom(start, STRIP_S) : framesFrom(player.seconds.toFixed(3), 0);
  if (strip && player.playing) framesFrom(start + STRIP_S, STRIP_S);
  player.note = strip?.error ?? "";
  if (strip?.error) return null;
  return strip && (strip.frames.findLast(({ time }) => time <= player.seconds) ?? strip.frames[0]);
}

function setMode(mode) {
  player.mode = stage.dataset.mode = mode;
  if (mode !== "video") {
    video.removeAttribute("src");
    video.load();
  }
  redraw();
}

const drawEpisodeLanes = () => player.episode >= 0 && fill(episodeLanes, timeline(run.episodes[player.episode]));

async function openEpisode(index) {
  const { width, height, duration } = run.episodes[index];
  Object.assign(player, { episode: index, note: "" });
  lastFrame = null;
  stage.style.aspectRatio = `${width} / ${height}`;
  scrubber.max = duration;
  episodeMenu.selectedIndex = index;
  drawEpisodeLanes();
  setMode("loading");
  const { mode, note } = await ask(`/api/episodes/${index}`).catch((error) => ({ mode: "none", note: error.message }));
  if (player.episode !== index) return;
  player.note = note;
  if (mode === "video") video.src = `/api/episodes/${index}/video`;
  setMode(mode);
}

video.onerror = () => player.mode === "video" && setMode("frames");
video.onloadedmetadata = () => {
  const { width, height } = run.episodes[player.episode];
  // With a codec that it lacks, a browser may play the sound alone; it may also ignore rotation or pixel aspect.
  if (!(Math.abs(video.videoWidth / video.videoHeight / (width / height) - 1) < 0.02)) return setMode("frames");
  video.currentTime = player.seconds;
  setPlaying(player.playing);
};
video.onseeked = video.onloadeddata = () => redraw();
video.onended = () => setPlaying(false);

function seek(seconds) {
  player.seconds = Math.min(Math.max(seconds, 0), run.episodes[player.episode].duration);
  if (player.mode === "video" && video.readyState) video.currentTime = player.seconds;
  redraw();
}

function setPlaying(playing) {
  player.playing = playing;
  playButton.classList.toggle("playing", playing);
  if (player.mode === "video") playing ? video.play().catch(() => {}) : video.pause();
  redraw();
}

/** Jump to a moment. With a row, stop on it and point that track out. */
function show(episode, seconds, row = null) {
  if (episode !== player.episode) openEpisode(episode);
  player.row = row;
  if (row !== null) setPlaying(false);
  seek(seconds);
}

function boxAt({ time, box }, seconds) {
  if (seconds < time[0] - HOLD_S || seconds > time.at(-1) + HOLD_S) return null;
  const next = time.findIndex((t) => t >= seconds);
  if (next <= 0) return box.at(next);
  const part = (seconds - time[next - 1]) / (time[next] - time[next - 1]);
  return box[next].map((value, side) => box[next - 1][side] * (1 - part) + value * part);
}

function drawBox(pen, row, [x, y, w, h], width) {
  const person = personOf(row);
  const isAsked = row === question?.row && !isAway();
  const color = isAsked || selection.has(row) ? "#ffffff" : person.color;
  const label = isAsked ? "Who is this?" : person.kind === "not_a_face" ? "Not a face" : person.label + (run.tracks.checked[row] ? " ✓" : "");
  Object.assign(pen, { strokeStyle: color, fillStyle: color, lineWidth: row === player.row ? 3 : 2, font: `600 12px ${getComputedStyle(stage).fontFamily}` });
  pen.beginPath();
  pen.roundRect(x, y, w, h, 5);
  pen.stroke();
  const tag = Math.min(pen.measureText(label).width + 12, width);
  const [left, top] = [Math.max(Math.min(x - 1, width - tag), 0), y >= 22 ? y - 22 : Math.max(y, 0) + 4];
  pen.beginPath();
  pen.roundRect(left, top, tag, 19, 4);
  pen.fill();
  pen.fillStyle = "#0e1116";
  pen.fillText(label, left + 6, top + 14);
}

function paint(frame) {
  const episode = run.episodes[player.episode];
  const [width, height] = [overlay.clientWidth, overlay.clientHeight];
  const scale = Math.min(width / episode.width, height / episode.height);
  const [left, top] = [(width - scale * episode.width) / 2, (height - scale * episode.height) / 2];
  Object.assign(overlay, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = overlay.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  if (frame) pen.drawImage(frame.image, left, top, scale * episode.width, scale * episode.height);
  const seconds = frame?.time ?? player.seconds;
  const { tracks = [], lines = [] } = facesAround(seconds) ?? {};
  if (player.playing) facesAround(seconds + 3);
  const within = ({ row }) => seconds >= run.tracks.start[row] - 0.02 && seconds <= run.tracks.end[row] + 0.02;
  player.boxes = tracks.filter(within).map((track) => ({ row: track.row, box: boxAt(track, seconds) })).filter(({ box }) => box)
    .map(({ row, box: [x, y, w, h] }) => ({ row, box: [left + x * scale, top + y * scale, w * scale, h * scale] }));
  player.boxes.forEach(({ row, box }) => drawBox(pen, row, box, width));
  fill(caption, lines.filter(({ start, end }) => start <= seconds && seconds < end)
    .map(({ speaker, text }) => el("span", {}, speaker && el("b", {}, `${speaker}: `), text)));
}

let [pendingDraw, lastTick] = [0, null];
const redraw = () => (pendingDraw ||= requestAnimationFrame(tick));

function tick(now) {
  pendingDraw = 0;
  if (player.episode < 0) return;
  const { duration } = run.episodes[player.episode];
  const frame = player.mode === "frames" ? decodedFrame() : null;
  if (frame !== undefined) lastFrame = frame;
  const isWaiting = frame === undefined || player.mode === "loading";
  if (player.mode === "video") {
    if (player.playing && video.readyState && !video.seeking) player.seconds = video.currentTime;
  } else if (player.playing && !isWaiting && lastTick) player.seconds = Math.min(player.seconds + Math.min(now - lastTick, 250) / 1000, duration);
  lastTick = player.playing ? now : null;
  if (player.playing && player.seconds >= duration) setPlaying(false);
  paint(lastFrame);
  stage.classList.toggle("waiting", isWaiting);
  questionPanel.classList.toggle("away", isAway());
  stageNote.textContent = player.note || (player.mode === "frames" ? "Frames without sound: this browser cannot play the file" : "");
  scrubber.value = player.seconds;
  readout.textContent = `${clock(player.seconds)} / ${clock(duration)}`;
  document.querySelectorAll(".timeline").forEach((panel) => {
    const isShown = Number(panel.dataset.episode) === player.episode;
    panel.style.setProperty("--now", isShown ? `${(100 * player.seconds) / duration}%` : "-200vw");
  });
  if (player.playing) redraw();
}

overlay.onclick = ({ offsetX, offsetY }) => {
  const hit = player.boxes.filter(({ box: [x, y, w, h] }) => offsetX >= x && offsetX <= x + w && offsetY >= y && offsetY <= y + h)
    .sort((a, b) => a.box[2] - b.box[2])[0];
  setPlaying(!hit && !player.playing);
  if (hit) select([(player.row = hit.row)]);
};
new ResizeObserver(redraw).observe(stage);
