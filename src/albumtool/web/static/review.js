// The picks, in the order taken.

import { browse } from "./browse.js";
import { compare } from "./compare.js";
import { ask, change, follow, onChange, state, tell, undo } from "./link.js";
import { isInView, make, neighbour, once, picture, press } from "./pictures.js";

const part = (selector) => document.querySelector(selector);
const list = part("#picks");
const cards = new Map();
let current = null; // the id of the pick that keys act on

const pickOf = (id) => state.picks.find((pick) => pick.id === id);
const onPick = (id, request) => change(() => pickOf(id ?? current) && request(pickOf(id ?? current)));
const remove = (id) => onPick(id, (pick) => ({ action: "remove", id: pick.id }));
const pin = (id) => onPick(id, (pick) => ({ action: "pin", id: pick.id, pinned: !pick.pinned }));
const resize = (by) => change(() => ({ action: "resize", k: Math.max(state.picks.length + by, 1) }));

// A key changes only a pick that can be seen. Any other is first brought into view.
const inView = (action) => () => {
  const picture = cards.get(current)?.querySelector(".picture");
  if (!picture || isInView(picture)) return action();
  moveTo(current);
  tell("This is the selected photo. Press the key again to change it.");
};

function swapForNext(id) {
  onPick(id, async (pick) => {
    const { photos } = await ask(`photo/${pick.id}/alternatives`);
    const next = photos?.find((photo) => !state.removed.includes(photo.id));
    if (photos && !next) tell("There is no new alternative. Enter shows all of them.");
    return next && { action: "swap", id: pick.id, for: next.id };
  });
}

function save() {
  tell("Saving…");
  change(() => ({ action: "save" }));
}

function download(what, suffix) {
  change(async () => {
    tell(`Making the ${what}…`);
    const { file } = await ask(what);
    if (!file) return;
    const href = URL.createObjectURL(file);
    make("a", { href, download: `${state.title}.${suffix}` }).click();
    setTimeout(URL.revokeObjectURL, 60000, href);
    tell(`The ${what} is among your downloads.`);
  });
}

function newCard(pick) {
  const card = part("#pick").content.firstElementChild.cloneNode(true);
  const within = (selector) => card.querySelector(selector);
  card.dataset.id = pick.id;
  within(".picture").append(picture(pick, "large"));
  within(".picture").onclick = once(() => compare(pick));
  within(".swap").onclick = once(() => swapForNext(pick.id));
  within(".pin").onclick = once(() => pin(pick.id));
  within(".remove").onclick = once(() => remove(pick.id));
  within(".name").textContent = within(".name").title = pick.name;
  within(".taken").textContent = pick.taken;
  card.addEventListener("focusin", () => select(pick.id));
  return card;
}

function select(id) {
  cards.get(current)?.classList.remove("current");
  cards.get((current = id))?.classList.add("current");
}

function moveTo(id) {
  select(id);
  const picture = !part("dialog[open]") && cards.get(id)?.querySelector(".picture");
  if (!picture) return;
  picture.focus();
  if (!isInView(picture)) picture.scrollIntoView({ block: "center" });
}

function showCards() {
  const ids = new Set(state.picks.map((pick) => pick.id));
  for (const [id, card] of cards) {
    if (!ids.has(id) && cards.delete(id)) card.remove();
  }
  state.picks.forEach((pick, at) => {
    if (!cards.has(pick.id)) {
      cards.set(pick.id, list.insertBefore(newCard(pick), list.children[at] ?? null));
    }
    const within = (selector) => cards.get(pick.id).querySelector(selector);
    within(".number").textContent = at + 1;
    within(".reasons").textContent = pick.reasons.join(" · ");
    within(".pin").textContent = pick.pinned ? "Pinned" : "Pin";
    within(".pin").setAttribute("aria-pressed", pick.pinned);
  });
}

onChange((before) => {
  const { title, dates, count, picks, absent, undoable } = state;
  document.title = part("#title").value = title;
  part("#about").textContent = [dates, `${picks.length} of ${count} photos`].filter(Boolean).join(" · ");
  part("#saved").textContent = state.folder;
  part("#saved").className = state.isSaved ? "faint" : "unsaved";
  part("#k").value = picks.length;
  part("#undo").disabled = !undoable;
  const added = picks.find((pick) => !cards.has(pick.id));
  const place = before?.picks.findIndex((pick) => pick.id === current);
  showCards();
  if (added || !cards.has(current)) moveTo((added ?? picks[place] ?? picks.at(-1))?.id);
  if (!before && absent.length) tell(`Picked, but now missing or hidden: ${absent.join(", ")}`, { isError: true });
});

const buttons = {
  fewer: () => resize(-1), more: () => resize(1), add: () => browse(), undo, save,
  share: () => download("slideshow", "html"), book: () => download("book", "pdf"),
};
for (const [id, action] of Object.entries(buttons)) part(`#${id}`).onclick = action;
part("#title").onchange = ({ target: { value } }) => change(() => value !== state.title && { action: "title", title: value });
part("#k").onchange = ({ target: { value } }) => {
  change(() => ({ action: "resize", k: Math.min(Math.round(Number(value)), 1e9) }));
  part("#k").value = state.picks.length;
};
for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = () => moveTo(current);

document.onkeydown = (event) => {
  if (part("#page").hidden) return;
  if (event.target.matches("input")) {
    if (!["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") [part("#title").value, part("#k").value] = [state.title, state.picks.length];
    event.target.blur();
    return moveTo(current);
  }
  const next = !event.altKey && cards.has(current) && neighbour(cards.get(current), event.key);
  if (next) {
    event.preventDefault();
    return moveTo(next.dataset.id);
  }
  press(event, {
    s: inView(swapForNext), p: inView(pin), x: inView(remove), Delete: inView(remove), Backspace: inView(remove),
    "+": buttons.more, "=": buttons.more, "-": buttons.fewer,
    a: buttons.add, "/": buttons.add, t: () => part("#title").select(),
    u: undo, "Ctrl+z": undo, w: save, "Ctrl+s": save, e: buttons.share, b: buttons.book,
    Escape: () => tell(""),
  });
};

follow("Your choices are stored. Run albumtool review again to go on.");
