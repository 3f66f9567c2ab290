// Copies, retakes and junk side by side, to tick and set aside.

import { ask, change, follow, onChange, state, tell, undo } from "./link.js";
import { isInView, make, once, openDialog, picture, press } from "./pictures.js";

const part = (selector) => document.querySelector(selector);
const [list, end, large] = ["#groups", "#end", "#large"].map(part);
const LEADS = {
  copies: "The ticked copies hold nothing that the one that stays lacks.",
  retakes: "One shot, taken several times within seconds. Nothing is ticked for you.",
  junk: "Screenshots, memes and failed shots. Nothing is ticked for you.",
};
const nearEnd = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && listMore(), { rootMargin: "50%" });
let [kind, current, loading] = [null, null, null];

const markOf = (card) => state.marks[card.item.id];
const groupOf = (card) => card?.closest(".group");
const cardsOf = (group) => [...group.firstChild.children];
const tick = (cards, ticked) => change(() => {
  const wanted = ticked ?? markOf(cards[0]) !== "t";
  const ids = cards.filter((card) => card.item.mayGo && markOf(card) === (wanted ? "-" : "t")).map((card) => card.item.id);
  return ids.length && { action: "tick", ids, ticked: wanted };
});

function newCard(item) {
  const card = Object.assign(part("#item").content.firstElementChild.cloneNode(true), { item });
  const within = (selector) => card.querySelector(selector);
  const hidden = make("span", { className: "gone", textContent: "A hidden photo" });
  within(".picture").append(item.isPrivate ? hidden : picture(item, "large"));
  within(".picture").onclick = once(() => tick([card]));
  if (!item.mayGo) within(".picture").removeAttribute("role");
  within(".zoom").onclick = () => enlarge(card);
  for (const field of ["why", "name", "facts"]) within(`.${field}`).textContent = item[field];
  card.addEventListener("focusin", () => (current = card));
  return mark(card);
}

function mark(card) {
  card.classList.toggle("is-gone", markOf(card) === "g");
  if (card.item.mayGo) card.firstElementChild.setAttribute("aria-checked", markOf(card) === "t");
  return card;
}

function listMore() {
  const asked = kind;
  if (list.children.length >= state.groups[kind]) return;
  return (loading ??= ask(`groups/${kind}/${list.children.length}`).then(({ groups }) => {
    if (asked !== kind) return;
    loading = null;
    for (const items of groups ?? []) {
      const cards = make("ol");
      cards.append(...items.map(newCard));
      list.appendChild(make("li", { className: "group" })).append(cards);
    }
    nearEnd.unobserve(end);
    if (groups) nearEnd.observe(end);
  }));
}

async function showKind(wanted) {
  if (wanted === kind) return;
  [kind, current, loading] = [wanted, null, null];
  for (const tab of document.querySelectorAll("nav button")) tab.setAttribute("aria-current", tab.dataset.kind === kind);
  list.replaceChildren();
  part("#lead").textContent = state.groups[kind] ? LEADS[kind] : "";
  end.textContent = state.groups[kind] ? "" : `No ${kind} found.`;
  await listMore();
  if (list.firstChild) moveTo(firstChoice(list.firstChild));
}

const firstChoice = (group) => cardsOf(group).find((card) => card.item.mayGo && !card.item.isSpared) ?? cardsOf(group)[0];

function moveTo(card) {
  if (!card) return;
  current = card;
  if (large.open) return enlarge(card);
  card.firstElementChild.focus({ preventScroll: true });
  groupOf(card).scrollIntoView({ block: "nearest" });
  if (!isInView(card.firstElementChild)) card.scrollIntoView({ block: "center" });
}

async function step(by) {
  const group = groupOf(current);
  if (by > 0 && !group.nextElementSibling) await listMore();
  const next = by > 0 ? group.nextElementSibling : group.previousElementSibling;
  if (next) moveTo(firstChoice(next));
}

function enlarge(card) {
  current = card;
  large.firstElementChild.replaceChildren(...(card.item.isPrivate ? [] : [picture(card.item, "full")]));
  large.querySelector("bdi").textContent = `${card.item.name} · ${card.item.why}`;
  openDialog(large);
  large.focus();
}

// Keys take their turn, so that one typed ahead acts on the group that comes next.
let keys = Promise.resolve();
const inTurn = (action) => () => (keys = keys.then(() => current && action()));
const seen = (action) => inTurn(() => (large.open || isInView(current.firstElementChild) ? action() : moveTo(current)));
const settle = (ticked) => seen(() => {
  tick(cardsOf(groupOf(current)).filter((card) => !(ticked && card.item.isSpared)), ticked);
  return step(1);
});
const go = () => change(() => state.ticked && (tell("Checking and moving the files…"), { action: "set aside" }));

onChange((before) => {
  for (const tab of document.querySelectorAll("nav button")) {
    tab.querySelector("b").textContent = state.groups[tab.dataset.kind].toLocaleString("en");
    tab.onclick = () => showKind(tab.dataset.kind);
  }
  part("#go span").textContent = state.ticked ? `Set aside ${state.ticked.toLocaleString("en")} · ${state.space}` : "Set aside";
  part("#go").disabled = part("#none").disabled = !state.ticked;
  part("#undo").disabled = !state.undoable;
  for (const card of list.querySelectorAll(".group > ol > li")) {
    if (before.marks[card.item.id] !== markOf(card)) mark(card);
  }
  if (!before) showKind(Object.keys(LEADS).find((each) => state.groups[each]) ?? "copies");
});

part("#go").onclick = once(go);
part("#undo").onclick = undo;
part("#none").onclick = () => change(() => ({ action: "untick all" }));
part(".close").onclick = () => large.close();
large.onclose = () => moveTo(current);
document.onkeydown = (event) => {
  if (part("#page").hidden || (event.key === " " && event.target.matches("button:not(.picture)"))) return;
  press(event, {
    ArrowDown: inTurn(() => step(1)), ArrowUp: inTurn(() => step(-1)),
    ArrowLeft: inTurn(() => moveTo(current.previousElementSibling)),
    ArrowRight: inTurn(() => moveTo(current.nextElementSibling)),
    " ": seen(() => tick([current])), a: settle(true), k: settle(false),
    z: inTurn(() => (large.open ? large.close() : enlarge(current))),
    c: () => showKind("copies"), r: () => showKind("retakes"), j: () => showKind("junk"),
    u: undo, "Ctrl+z": undo, w: inTurn(go), Escape: !large.open && (() => tell("")),
  });
};
document.onkeyup = (event) => event.key === " " && event.target.matches(".picture") && event.preventDefault();

follow("Nothing more will be moved. albumtool clean --undo moves the last batch back.");
