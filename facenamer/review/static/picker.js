// The dialog in which a name is typed or a person picked.

const MOST_CHOICES = 60;
const pickerDialog = el("dialog.picker", { onclick: (event) => event.target === pickerDialog && pickerDialog.close() });
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** A character as a choice, also one whom no track has yet. */
const characterCalled = (name) =>
  run.people.find((person) => person.named && person.name === name) ?? { name, label: name, named: true, color: UNNAMED_COLOR, faces: [] };

const everyCharacter = () => [...new Set([...peopleOfKind("character").map((person) => person.name), ...run.cast])].map(characterCalled);

const asNewName = (typed) => [{ ...characterCalled(typed), note: "New name" }];

/** Offer people, and what `fromTyped` makes of a name that is none of theirs. Calls `picked` with the one chosen. */
function pick(title, people, fromTyped, picked) {
  let [choices, active] = [[], 0];
  const list = el("div.choices", { id: "choices", role: "listbox" });
  const input = el("input", { type: "text", maxlength: 100, autocomplete: "off", spellcheck: "false", role: "combobox", "aria-controls": "choices",
    "aria-expanded": "true", "aria-label": title, placeholder: fromTyped ? "Type a name" : "Search", oninput: filter, onkeydown: steer });

  function filter() {
    const typed = input.value.trim();
    const isExact = (person) => person.label.toLowerCase() === typed.toLowerCase();
    const found = people.filter((person) => fold(person.label).includes(fold(typed)));
    const opens = (person) => fold(person.label).startsWith(fold(typed));
    const fresh = fromTyped && typed && !found.some(isExact) ? fromTyped(typed) : [];
    choices = [...new Set([...found.filter(isExact), ...found.filter(opens), ...fresh, ...found])].slice(0, MOST_CHOICES);
    fill(list, choices.map((person, index) => el("div.option", { id: `choice-${index}`, role: "option", onclick: () => choose(index) },
      avatar(person), el("span.grow", {}, person.label),
      el("span.muted", {}, person.note ?? (person.rows && count(person.rows.length, "track"))))));
    highlight(0);
  }

  function highlight(index) {
    active = (index + choices.length) % (choices.length || 1);
    [...list.children].forEach((option, place) => option.setAttribute("aria-selected", place === active));
    input.setAttribute("aria-activedescendant", `choice-${active}`);
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function choose(index) {
    if (!choices[index]) return;
    pickerDialog.close();
    picked(choices[index]);
  }

  function steer(event) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.isComposing) return;
    event.preventDefault();
    step ? highlight(active + step) : choose(active);
  }

  fill(pickerDialog, el("div.body", {}, el("h3", {}, title), input, list)).showModal();
  filter();
}
