// A pick beside each of its alternatives.

import { ask, change, tell } from "./link.js";
import { make, openDialog, picture, press, tile } from "./pictures.js";

const dialog = document.querySelector("#compare");
const part = (selector) => dialog.querySelector(selector);
const strip = part(".strip");
let pick, others, at, x, y;

export async function compare(photo) {
  const { photos } = await ask(`photo/${photo.id}/alternatives`);
  if (!photos) return;
  [pick, others, at] = [photo, photos, 0];
  strip.replaceChildren(...others.map((other, index) => tile(other, () => choose(index))));
  others.forEach((other, index) => {
    const button = strip.children[index].firstChild;
    button.classList.toggle("near", other.sameMoment);
    button.tabIndex = -1;
  });
  part("#swap").disabled = part("#both").disabled = !others.length;
  tell("");
  openDialog(dialog);
  zoom(false);
}

function show(figure, photo, label) {
  const [view, caption] = figure.children;
  const size = dialog.classList.contains("zoomed") ? "full" : "large";
  const last = view.lastChild;
  if (last?.dataset.source !== `photo/${photo?.id}/${size}`) {
    // The smaller picture stays beneath until the full one has come.
    const beneath = size === "full" && last?.dataset.source?.includes(photo?.id) ? [last] : [];
    view.replaceChildren(...beneath, ...(photo ? [picture(photo, size)] : []));
  }
  const words = photo ? [photo.taken, photo.name].filter(Boolean).join(" · ") : "";
  caption.replaceChildren(make("b", { textContent: label }), words);
}

function choose(index) {
  at = Math.min(Math.max(index, 0), others.length - 1);
  const other = others[at];
  const kind = other?.sameMoment ? "Same moment" : "Similar";
  show(part("#ours"), pick, "Your pick");
  show(part("#theirs"), other, other ? `${kind}, ${at + 1} of ${others.length}` : "No other photo");
  [...strip.children].forEach((item, each) => item.firstChild.setAttribute("aria-current", each === at));
  strip.children[at]?.scrollIntoView({ inline: "center", block: "nearest" });
  dialog.focus();
}

function zoom(wanted = !dialog.classList.contains("zoomed"), toX = 50, toY = 50) {
  dialog.classList.toggle("zoomed", wanted);
  part("#zoom").setAttribute("aria-pressed", wanted);
  pan(toX, toY);
  choose(at);
}

function pan(...to) {
  [x, y] = to.map((percent) => Math.min(Math.max(percent, 0), 100));
  dialog.style.setProperty("--x", `${x}%`);
  dialog.style.setProperty("--y", `${y}%`);
}

function pointed({ currentTarget, clientX, clientY }) {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return [(100 * (clientX - left)) / width, (100 * (clientY - top)) / height];
}

function settle(isSwap) {
  if (!others.length) return;
  const [id, other] = [pick.id, others[at].id];
  dialog.close();
  change(() => (isSwap ? { action: "swap", id, for: other } : { action: "add", id: other }));
}

for (const view of dialog.querySelectorAll(".view")) {
  view.onclick = (event) => zoom(undefined, ...pointed(event));
  view.onpointermove = (event) => pan(...pointed(event));
}
part("#zoom").onclick = () => zoom();
part("#swap").onclick = () => settle(true);
part("#both").onclick = () => settle(false);
part(".close").onclick = () => dialog.close();
dialog.onkeydown = (event) => {
  if (!dialog.open) return; // it keeps the focus for a moment after closing
  event.stopPropagation();
  press(event, {
    ArrowLeft: () => (event.shiftKey ? pan(x - 10, y) : choose(at - 1)),
    ArrowRight: () => (event.shiftKey ? pan(x + 10, y) : choose(at + 1)),
    ArrowUp: () => pan(x, y - 10),
    ArrowDown: () => pan(x, y + 10),
    Enter: event.target === dialog && (() => settle(true)),
    s: () => settle(true),
    a: () => settle(false),
    z: () => zoom(),
  });
};
