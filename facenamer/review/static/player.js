// The player. Its picture is the browser's own video where that keeps true time, and else frames that the server
// decodes. Imported tracks have neither, and their boxes move over an empty stage.

const STRIP_S = 2;

const player = {
  episode: -1,
  seconds: 0,
  playing: false,
  stopAt: Infinity,
  row: null, // the track that is pointed out
  boxes: [],
  mode: "none", // or loading, video, frames
  playback: {}, // what the server says of the file
  frame: null, // the latest decoded one
};
const video = el("video", { playsinline: "", preload: "auto" });
const caption = el("p.subtitle");
const stage = el("div.stage", {}, video, overlay, caption);
const note = el("p.note.muted");
const playButton = el("button.play", { onclick: () => setPlaying(!player.playing), title: "Play or pause (Space)", "aria-label": "Play or pause" });
const scrubber = el("input.grow", { type: "range", min: 0, step: "any", "aria-label": "Time", oninput: () => seek(Number(scrubber.value)) });
const playerTime = timeField(() => player.episode);
const episodeMenu = el("select", { "aria-label": "Episode", onchange: () => show(episodeMenu.selectedIndex, 0) });
const episodeLanes = el("div.episode-lanes");
const playerPanel = el("div.player", {}, stage, el("div.transport", {}, playButton, scrubber, playerTime, episodeMenu),
  el("div.messages", {}, message, note));

const episodeAddress = (part = "", query = {}) => addressFor(`/api/episodes/${player.episode}${part}`, query);

async function decodeFrame({ time, jpeg }) {
  const image = el("img", { src: `data:image/jpeg;base64,${jpeg}` });
  await image.decode();
  return { time, image };
}

const framesFrom = (start, seconds) => cached(episodeAddress("/frames", { start, seconds }),
  async ({ frames }) => ({ frames: await Promise.all(frames.map(decodeFrame)) }));

/** The decoded frames around now, or undefined while they are on their way. */
function currentStrip() {
  if (!player.playing) return framesFrom(player.seconds.toFixed(3), 0);
  const start = Math.floor(player.seconds / STRIP_S) * STRIP_S;
  const strip = framesFrom(start, STRIP_S);
  if (strip) framesFrom(start + STRIP_S, STRIP_S);
  return strip;
}

function setMode(mode) {
  player.mode = stage.dataset.mode = mode;
  if (mode === "video") video.src = episodeAddress("/video");
  else video.removeAttribute("src");
  video.load();
  redraw();
}

const drawEpisodeLanes = () => player.episode >= 0 && fill(episodeLanes, timeline(run.episodes[player.episode]));

async function openEpisode(index) {
  const { width, height, duration } = run.episodes[index];
  Object.assign(player, { episode: index, playback: {}, frame: null });
  stage.style.aspectRatio = `${width} / ${height}`;
  scrubber.max = duration;
  episodeMenu.selectedIndex = index;
  drawEpisodeLanes();
  setMode("loading");
  const playback = await ask(episodeAddress()).catch((error) => ({ mode: "none", note: error.message }));
  if (player.episode !== index) return;
  player.playback = playback;
  video.muted = !playback.browserHasSound;
  setMode(playback.mode);
}

/** Whatever failed while the server was away says nothing of the file or the browser. */
function reopenEpisode() {
  fetched.clear();
  openEpisode(player.episode);
}

video.onerror = () => player.mode === "video" && setMode("frames");
video.onloadedmetadata = () => {
  const { width, height } = run.episodes[player.episode];
  // With a codec that it lacks, a browser may play the sound alone; it may also ignore rotation or pixel aspect.
  if (!(Math.abs(video.videoWidth / video.videoHeight / (width / height) - 1) < 0.02)) return setMode("frames");
  video.currentTime = player.seconds;
  if (player.playing) video.play().catch(() => {});
};
video.onseeked = video.onloadeddata = () => redraw();
video.onended = () => {
  player.seconds = run.episodes[player.episode].duration;
  setPlaying(false);
};

function seek(seconds) {
  player.seconds = clamp(seconds, 0, run.episodes[player.episode].duration);
  player.stopAt = Infinity;
  if (player.mode === "video" && video.readyState) video.currentTime = player.seconds;
  redraw();
}

function setPlaying(playing) {
  const isAtEnd = player.seconds >= run.episodes[player.episode].duration - 0.1 || (player.mode === "video" && video.ended);
  if (playing && isAtEnd) seek(0);
  player.playing = playing;
  player.stopAt = Infinity;
  playButton.classList.toggle("playing", playing);
  if (player.mode === "video") playing ? video.play().catch(() => {}) : video.pause();
  redraw();
}

/** Jump to a moment. With a row, stop on it and point that track out. */
function show(episode, seconds, row = null) {
  if (episode !== player.episode) openEpisode(episode);
  player.row = row === null ? null : shownRow(row);
  if (row !== null) setPlaying(false);
  seek(seconds);
}

let pendingDraw = 0;
let lastTick = null;
const redraw = () => (pendingDraw ||= requestAnimationFrame(tick));

function advanceClock(now, isWaiting) {
  const elapsed = lastTick === null ? 0 : Math.min(now - lastTick, 250) / 1000;
  lastTick = player.playing ? now : null;
  if (!player.playing || isWaiting) return;
  const { duration } = run.episodes[player.episode];
  player.seconds = Math.min(player.mode === "video" ? video.currentTime : player.seconds + elapsed, duration);
  if (player.seconds >= Math.min(duration, player.stopAt)) setPlaying(false);
}

function tick(now) {
  pendingDraw = 0;
  if (player.episode < 0) return;
  const { mode, playback } = player;
  const strip = mode === "frames" ? currentStrip() : null;
  if (strip?.frames) player.frame = strip.frames.findLast(({ time }) => time <= player.seconds) ?? strip.frames[0];
  const isWaiting = mode === "loading" || strip === undefined || (mode === "video" && (!video.readyState || video.seeking));
  advanceClock(now, isWaiting);
  const needsSound = playback.hasSound && (mode === "frames" || !playback.browserHasSound);
  player.playing && !isWaiting && needsSound ? keepSoundInStep() : stopSound();
  paint(mode === "frames" ? player.frame : null);
  stage.classList.toggle("waiting", isWaiting);
  questionPanel.classList.toggle("away", isAway());
  note.textContent = playback.note ?? strip?.error ?? (mode === "frames" && !isLost ? "The server decodes this file, at 8 frames a second" : "");
  scrubber.value = player.seconds;
  playerTime.show(clock(player.seconds));
  setCursor(player.episode, player.seconds);
  drawLines();
  if (player.playing) redraw();
}

new ResizeObserver(redraw).observe(stage);
