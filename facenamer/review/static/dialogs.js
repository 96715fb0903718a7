// The dialogs in which a name is typed, a person picked, or a large change confirmed.

const MOST_CHOICES = 200;
const NOBODY = { name: "unknown", label: "Unknown", color: UNNAMED_COLOR, faces: [] };
const dialog = el("dialog.picker", { onclick: (event) => event.target === dialog && dialog.close() });
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** A character as a choice, also one whom no track has yet. */
const characterCalled = (name) => run.people.find((person) => person.named && person.name === name)
  ?? { name, label: name, named: true, color: UNNAMED_COLOR, faces: [], note: "No face yet" };

/** The whole cast, with a guess first. */
function everyCharacter(guess) {
  const names = new Set([...peopleOfKind("character").map((person) => person.name), ...run.cast]);
  if (!names.delete(guess?.name)) return [...names].map(characterCalled);
  return [{ ...characterCalled(guess.name), note: `Likeliest, ${percent(guess.confidence)}` }, ...[...names].map(characterCalled)];
}

const asNewName = (typed) => [{ ...characterCalled(typed), note: "New name" }];

function confirmThen(title, verb, act) {
  function agree() {
    dialog.close();
    act();
  }
  fill(dialog, el("div.body", {}, el("h3", {}, title),
    el("div.tools", {}, el("button", { onclick: () => dialog.close() }, "Cancel"), el("button", { onclick: agree }, verb)))).showModal();
}

/** Offer people, and what `fromTyped` makes of a name that is none of theirs. Calls `picked` with the one chosen. */
function pick(title, people, fromTyped, picked) {
  let choices = [];
  let active = -1; // none, until something is typed or an arrow pressed
  const list = el("div.choices", { id: "choices", role: "listbox" });
  const input = el("input", { type: "text", maxlength: 100, autocomplete: "off", spellcheck: "false", role: "combobox", "aria-controls": "choices",
    "aria-expanded": "true", "aria-label": title, placeholder: fromTyped ? "Type a name" : "Search", oninput: filter, onkeydown: steer });

  function filter() {
    const typed = input.value.trim();
    const found = people.filter((person) => fold(person.label).includes(fold(typed)));
    const exact = found.filter((person) => person.label.toLowerCase() === typed.toLowerCase());
    const opening = found.filter((person) => fold(person.label).startsWith(fold(typed)));
    const fresh = fromTyped && typed && !exact.length ? fromTyped(typed) : [];
    const renames = fresh.filter((person) => person.isRename);
    choices = [...new Set([...exact, ...renames, ...opening, ...fresh, ...found])].slice(0, MOST_CHOICES);
    fill(list, choices.map((person, index) => el("div.option", { id: `choice-${index}`, role: "option", onclick: () => choose(index) },
      avatar(person), el("span.grow", {}, person.label),
      el("span.muted", {}, person.note ?? (person.rows && count(person.rows.length, "track"))))));
    highlight(typed ? 0 : -1);
  }

  function highlight(index) {
    active = index;
    [...list.children].forEach((option, place) => option.setAttribute("aria-selected", place === active));
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `choice-${active}`);
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function choose(index) {
    if (!choices[index]) return;
    dialog.close();
    picked(choices[index]);
  }

  function steer(event) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.isComposing) return;
    event.preventDefault();
    step ? highlight(clamp(active + step, 0, choices.length - 1)) : choose(active);
  }

  fill(dialog, el("div.body", {}, el("h3", {}, title), input, list)).showModal();
  filter();
}
