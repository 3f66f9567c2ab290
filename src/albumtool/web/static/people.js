// Everyone in the album, to name and hide.

import { follow, onChange, state, undo } from "./link.js";
import { check, name, toggleHidden, withPhotos } from "./person.js";
import { isInView, make, neighbour, press, tile } from "./pictures.js";

const part = (selector) => document.querySelector(selector);
const list = part("#people");
let place = 0; // of the card that had the focus last
const placed = () => list.children[place] ?? list.lastChild;
let cards = new Map(); // by all that a card shows, so that an unchanged one keeps its picture

function card(person) {
  const item = tile({ id: person.id, name: person.name || "Unnamed" }, () => check(person), "face");
  const field = make("input", { value: person.name, placeholder: "Name…", maxLength: 200, tabIndex: -1 });
  field.setAttribute("list", "names");
  field.setAttribute("aria-label", "Name");
  field.onchange = () => name(person, field.value);
  field.onkeydown = (event) => {
    if (event.key === "Escape") field.value = person.name;
    if (!["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    item.firstChild.focus();
  };
  const about = `${withPhotos(person)} · ${person.hidden ? "hidden" : person.key}`;
  item.append(field, make("p", { className: "faint", textContent: about }));
  return Object.assign(item, { person, className: person.hidden ? "is-hidden" : "" });
}

onChange(() => {
  const focused = document.activeElement.closest("#people li");
  const keys = state.people.map((person) => JSON.stringify(person));
  cards = new Map(keys.map((key, at) => [key, cards.get(key) ?? card(state.people[at])]));
  const wanted = new Set(cards.values());
  for (const item of [...list.children]) if (!wanted.has(item)) item.remove();
  [...wanted].forEach((item, at) => list.children[at] === item || list.insertBefore(item, list.children[at] ?? null));

  const named = state.people.filter((person) => person.name).length;
  part("#about").textContent = state.people.length
    ? `${state.people.length} in two or more photos, ${named} named. One name for two joins them.`
    : "Nobody is in two or more photos.";
  part("#names").replaceChildren(...state.names.map((value) => make("option", { value })));
  part("#undo").disabled = !state.undoable;
  if (part("dialog[open]") || list.contains(document.activeElement)) return;
  const same = [...wanted].find(({ person }) => person.id === focused?.person.id && !person.hidden);
  (same ?? placed())?.firstChild.focus();
});

part("#undo").onclick = undo;
part("#person").addEventListener("close", () => list.contains(document.activeElement) || placed()?.firstChild.focus());
list.addEventListener("focusin", ({ target }) => (place = [...list.children].indexOf(target.closest("li"))));
document.onkeydown = (event) => {
  if (part("#page").hidden || event.target.matches("input")) return;
  const item = event.target.closest("#people li") ?? placed();
  const next = item && neighbour(item, event.key);
  if (next) {
    event.preventDefault();
    return next.firstChild.focus();
  }
  press(event, {
    n: () => item?.querySelector("input").select(),
    h: () => item && (isInView(item) ? toggleHidden(item.person) : item.scrollIntoView({ block: "center" })),
    u: undo, "Ctrl+z": undo,
  });
};

follow("Your choices are stored. Run albumtool people --review again to go on.");
