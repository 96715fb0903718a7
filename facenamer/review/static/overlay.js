// Boxes and names, drawn over the picture.

const FACES_WINDOW_S = 20;
const TAG_PX = 19;

const overlay = el("canvas", { role: "img", "aria-label": "The picture, with a box on each face" });

function facesAround(seconds) {
  const start = Math.floor(seconds / FACES_WINDOW_S) * FACES_WINDOW_S;
  return cached(episodeAddress("/faces", { start, seconds: FACES_WINDOW_S }))?.tracks ?? [];
}

function boxAt({ time, box }, seconds) {
  const next = time.findIndex((each) => each >= seconds);
  if (next <= 0) return box.at(next);
  const part = (seconds - time[next - 1]) / (time[next] - time[next - 1]);
  return box[next].map((value, side) => box[next - 1][side] * (1 - part) + value * part);
}

function tagOf(row, isAsked) {
  const person = personOf(row);
  const guess = guessOf(row);
  if (person.kind === "not_a_face") return "Not a face";
  if (person.named) return person.label + (run.tracks.checked[row] ? " ✓" : isAsked ? "?" : "");
  if (guess) return guessText(guess);
  return isAsked ? "Who is this?" : person.label;
}

function drawBox(pen, row, [x, y, w, h], pictureWidth) {
  const isAsked = Boolean(question) && !isAway() && row === player.row;
  const color = isAsked || selection.has(row) ? "#ffffff" : personOf(row).color;
  const tag = tagOf(row, isAsked);
  Object.assign(pen, { strokeStyle: color, fillStyle: color, lineWidth: row === player.row ? 3 : 2, font: "600 12px system-ui, sans-serif" });
  pen.beginPath();
  pen.roundRect(x, y, w, h, 5);
  pen.stroke();
  const width = Math.min(pen.measureText(tag).width + 12, pictureWidth);
  const left = clamp(x - 1, 0, pictureWidth - width);
  const top = y >= TAG_PX + 3 ? y - TAG_PX - 3 : Math.min(y + h + 3, overlay.clientHeight - TAG_PX);
  pen.beginPath();
  pen.roundRect(left, top, width, TAG_PX, 4);
  pen.fill();
  pen.fillStyle = "#0e1116";
  pen.fillText(tag, left + 6, top + 14);
}

/** Draw a decoded frame, if there is one, and the boxes of that moment. */
function paint(frame) {
  const episode = run.episodes[player.episode];
  const { clientWidth: width, clientHeight: height } = overlay;
  const scale = Math.min(width / episode.width, height / episode.height);
  const left = (width - scale * episode.width) / 2;
  const top = (height - scale * episode.height) / 2;
  Object.assign(overlay, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = overlay.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  if (frame) pen.drawImage(frame.image, left, top, scale * episode.width, scale * episode.height);
  const seconds = frame?.time ?? player.seconds;
  if (player.playing) facesAround(seconds + 3);
  const onCanvas = ([x, y, w, h]) => [left + x * scale, top + y * scale, w * scale, h * scale];
  const tracks = video.seeking ? [] : facesAround(seconds); // until then the video shows another moment
  player.boxes = tracks.filter(({ row }) => isShown(row) && isOnScreen(row, seconds))
    .map((track) => ({ row: track.row, box: onCanvas(boxAt(track, seconds)) }));
  player.boxes.forEach(({ row, box }) => drawBox(pen, row, box, width));
}

overlay.onclick = ({ offsetX, offsetY }) => {
  const hit = player.boxes.filter(({ box: [x, y, w, h] }) => offsetX >= x && offsetX <= x + w && offsetY >= y && offsetY <= y + h)
    .sort((a, b) => a.box[2] - b.box[2])[0];
  setPlaying(!hit && !player.playing);
  if (hit) selectBox(hit.row);
};

function selectBox(row) {
  player.row = row;
  select([row]);
}
