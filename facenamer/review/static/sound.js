// Sound that the browser cannot take from the file. The server decodes strips of it, which are played end to end.

const SOUND_STRIP_S = 8;
const MOST_DRIFT_S = 0.15; // from the picture, before the sound starts again in step

const sound = {
  context: null,
  zero: null, // the context's time at which the episode's 0:00 would have played
  sources: new Map(), // by the start of their strip
};

function stopSound() {
  sound.sources.forEach((source) => source.stop());
  sound.sources.clear();
  sound.zero = null;
}

/** Call it for each frame while the picture moves. */
function keepSoundInStep() {
  const context = (sound.context ??= new AudioContext());
  if (context.state !== "running") return void context.resume();
  const zero = context.currentTime - player.seconds;
  if (sound.zero !== null && Math.abs(zero - sound.zero) > MOST_DRIFT_S) stopSound();
  sound.zero ??= zero;
  const current = Math.floor(player.seconds / SOUND_STRIP_S) * SOUND_STRIP_S;
  for (const start of [current, current + SOUND_STRIP_S].filter((each) => !sound.sources.has(each))) {
    const buffer = cached(episodeAddress("/sound", { start, seconds: SOUND_STRIP_S }), (wav) => context.decodeAudioData(wav));
    if (!buffer || buffer.error) continue;
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    const late = Math.max(context.currentTime - (sound.zero + start), 0);
    source.start(sound.zero + start + late, late);
    sound.sources.set(start, source);
  }
}
