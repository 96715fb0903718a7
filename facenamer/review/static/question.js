// The question whose answer should put the most tracks right.

const LONGEST_WAIT_MS = 2000;
const questionPanel = el("div.panel.question", { "aria-live": "polite" });
const skipped = new Set();
let question = null; // it stays as it is until answered or skipped, so that no key lands on a face that just came
const answered = new Map(); // by change
let posedAt = null; // the latest change when the question was put
let waitingTimer = 0; // after an answer, the next question waits for it to spread, but not for long

/** The picture shows another face, which a key must not seem to answer for. */
const isAway = () => Boolean(question) && player.row !== shownRow(question.row);
const showQuestion = () => question && playTrack(question.row, trackMiddle(question.row));

function pose(next) {
  clearTimeout(waitingTimer);
  waitingTimer = 0;
  question = next;
  posedAt = run.lastChange;
  drawQuestion();
  showQuestion();
}

function nextQuestion() {
  const open = run.questions.filter(({ row }) => !run.tracks.checked[row]);
  if (open.every(({ row }) => skipped.has(row))) skipped.clear();
  pose(open.find(({ row }) => !skipped.has(row)) ?? null);
}

function updateQuestion() {
  if (waitingTimer) return run.busy || nextQuestion();
  if (!question) return nextQuestion();
  if (posedAt !== run.lastChange && !run.busy) {
    // Another change has spread since, so the names on offer may be out of date.
    const fresh = run.questions.find(({ row }) => row === question.row);
    question = fresh ?? run.questions[0] ?? null;
    posedAt = run.lastChange;
  }
  drawQuestion();
}

/** After an answer is undone, ask its question again. */
function reopenQuestion(change) {
  if (answered.has(change)) pose(answered.get(change));
}

async function answer(person) {
  if (!question || !person) return;
  if (isAway()) return showQuestion();
  const asked = question;
  if (!(await saveChange({ action: "answer", rows: [asked.row], name: person.name }))) return;
  answered.set(run.lastChange, asked);
  question = null;
  if (!run.busy) return nextQuestion();
  questionPanel.classList.add("waiting");
  waitingTimer = setTimeout(nextQuestion, LONGEST_WAIT_MS);
}

const answerOption = (place) => answer(question?.options[place] && characterCalled(question.options[place].name));
const answerOther = () => isAway() ? showQuestion() : question && pick("Who is this?", everyCharacter(guessOf(question.row)), asNewName, answer);
const answerUnknown = () => answer(NOBODY);
const answerNotFace = () => answer({ name: "not_a_face" });

function skipQuestion() {
  if (question) skipped.add(question.row);
  nextQuestion();
}

function drawQuestion() {
  questionPanel.classList.remove("waiting");
  if (!question) return fill(questionPanel, el("h2", {}, "No questions left"), el("p.muted", {}, "Every track has been named or marked."));
  const { row, alike, options } = question;
  const person = personOf(row);
  const guess = guessOf(row);
  const option = ({ name, probability }, place) => el("button.answer", { onclick: () => answerOption(place) },
    avatar(characterCalled(name)), el("span.grow", {}, name), probability >= 0.01 && el("span.muted", {}, percent(probability)), el("kbd", {}, place + 1));
  fill(questionPanel,
    el("div.asked", {},
      el("button.portrait", { onclick: showQuestion, title: "Show it in the picture (W)" }, picture(row) ?? `#${run.tracks.number[row]}`),
      el("div.grow", {}, el("h2", {}, person.named ? `Is this ${person.label}?` : "Who is this?"),
        el("p.muted", {}, `${trackMoment(row)} · now `, el("a", { href: addressOf(person) }, person.label),
          guess && `, perhaps ${guess.name}`),
        alike > 0 && el("p.muted", {}, `Your answer also bears on ${count(alike, "similar track")}`)),
      tool("Skip", "Q", skipQuestion)),
    el("div.tools.resume", {}, tool("Back to this question", "W", showQuestion)),
    el("div.answers", {}, options.map(option)),
    el("div.tools", {}, tool("Another name", "A", answerOther), tool("Nobody in the cast", "U", answerUnknown), tool("Not a face", "F", answerNotFace)));
}
