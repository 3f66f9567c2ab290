// The whole album, or what matches some words, to add from.

import { ask, change, onChange, state, tell, undo } from "./link.js";
import { neighbour, once, openDialog, press, tile } from "./pictures.js";

const dialog = document.querySelector("#browse");
const [words, grid, end] = ["#words", ".grid", "#end"].map((each) => dialog.querySelector(each));
const isPicked = (id) => state.picks.some((pick) => pick.id === id);
const nearEnd = new IntersectionObserver(
  (entries) => entries.at(-1).isIntersecting && listMore(),
  { root: grid.parentNode, rootMargin: "100%" },
);
let listing = 0; // an answer to an earlier listing is dropped

export function browse() {
  tell("");
  openDialog(dialog);
  words.value = "";
  words.focus();
  list(false);
}

async function list(moveIn) {
  const text = words.value.trim();
  const own = ++listing;
  nearEnd.disconnect();
  grid.replaceChildren();
  end.textContent = text ? "Searching…" : "";
  const { photos } = await (text ? ask("search", text) : ask("photos/0"));
  if (own !== listing) return;
  end.textContent = photos?.length === 0 ? `No photo shows “${text}”.` : "";
  append(photos ?? [], !text);
  if (moveIn && words.value.trim() === text) grid.querySelector("button")?.focus();
}

async function listMore() {
  const own = listing;
  nearEnd.disconnect();
  const { photos } = await ask(`photos/${grid.children.length}`);
  if (own === listing && photos) append(photos, true);
}

function append(photos, goesOn) {
  const toggle = (id) => change(() => ({ action: isPicked(id) ? "remove" : "add", id }));
  grid.append(...photos.map((photo) => tile(photo, once(() => toggle(photo.id)))));
  markPicked();
  if (goesOn && grid.children.length < state.count) nearEnd.observe(end);
}

function markPicked() {
  const picked = new Set(state.picks.map((pick) => pick.id));
  for (const button of grid.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", picked.has(button.dataset.id));
  }
}

onChange(markPicked);
dialog.querySelector(".close").onclick = () => dialog.close();
dialog.querySelector("form").onsubmit = (event) => {
  event.preventDefault();
  tell("");
  list(true);
};
dialog.onkeydown = (event) => {
  if (!dialog.open) return; // it keeps the focus for a moment after closing
  event.stopPropagation();
  const item = event.target.closest("li");
  const next = item ? neighbour(item, event.key) : event.key === "ArrowDown" && grid.firstChild;
  if (next) {
    event.preventDefault();
    next.firstChild.focus();
  }
  press(event, { "/": () => words.select(), u: undo });
};
