// One person's faces, to take wrong ones out and to join with others.

import { ask, change, onChange, state, tell, undo } from "./link.js";
import { make, neighbour, once, openDialog, picture, press, tile } from "./pictures.js";

const dialog = document.querySelector("#person");
const part = (selector) => dialog.querySelector(selector);
const [faces, similar] = [part("#faces"), part("#similar")];
let anchor = null; // a face of the person who is shown
let [shown, own] = [null, []];

export const withPhotos = ({ photos }) => `${photos} photo${photos === 1 ? "" : "s"}`;
export const name = ({ id, name }, given) =>
  change(() => given.trim() && given.trim() !== name && { action: "name", id, name: given });
export const toggleHidden = ({ id, hidden }) => change(() => ({ action: "hide", id, hidden: !hidden }));

export function check(person) {
  anchor = person.id;
  tell("");
  for (const list of [faces, similar]) list.replaceChildren();
  openDialog(dialog);
  dialog.focus();
  refresh();
}

function takeOut(id) {
  change(() => {
    if (!own.includes(id)) return;
    if (id === anchor) anchor = own.findLast((other) => other !== id) ?? id;
    return { action: "take out", id: anchor, faces: [id] };
  });
}

function item(face, label, action) {
  const made = tile(face, () => showWhole(face), "face");
  made.append(make("button", { className: "act", textContent: label, tabIndex: -1, onclick: once(action) }));
  return Object.assign(made, { action });
}

function showWhole(face) {
  part("#whole").replaceChildren(picture(face, "large"));
  part("#whole").togglePopover(true);
}

async function refresh() {
  const [asked, revision] = [anchor, state.revision];
  const answer = await ask(`person/${asked}`);
  if (answer.error || asked !== anchor || revision !== state.revision) return;
  own = answer.faces.map((face) => face.id);
  shown = { name: "", photos: own.length, ...state.people.find(({ id }) => own.includes(id)), id: anchor };
  const place = Math.max([...faces.children].indexOf(document.activeElement.closest("li")), 0);
  const before = new Map([...faces.children].map((each) => [each.firstChild.dataset.id, each]));
  faces.replaceChildren(...answer.faces.map((face) => before.get(`${face.id}`) ?? item(face, "Not them", () => takeOut(face.id))));
  similar.replaceChildren(...answer.similar.map((other) => {
    const join = () => change(() => ({ action: "join", id: anchor, with: other.id }));
    const made = item({ id: other.id, name: other.name || "Unnamed" }, "Same person", join);
    made.append(make("p", { className: "faint", textContent: [other.name, withPhotos(other)].filter(Boolean).join(" · ") }));
    return made;
  }));
  part("#maybe").hidden = !answer.similar.length;
  part("#seen").textContent = `In ${withPhotos(shown)}, the least sure first`;
  part("#hide").textContent = shown.hidden ? "Show" : "Hide";
  if (document.activeElement === part("#name")) return;
  part("#name").value = shown.name;
  (faces.children[place] ?? faces.lastChild)?.firstChild.focus({ preventScroll: true });
}

onChange(() => dialog.open && refresh());
part(".close").onclick = () => dialog.close();
part("#hide").onclick = () => shown && toggleHidden(shown);
part("#whole").onclick = () => part("#whole").hidePopover();
part("form").onsubmit = (event) => {
  event.preventDefault();
  if (shown) name({ ...shown, id: anchor }, part("#name").value);
  (faces.firstChild?.firstChild ?? dialog).focus();
};
dialog.onkeydown = (event) => {
  if (!dialog.open) return; // it keeps the focus for a moment after closing
  event.stopPropagation();
  if (event.target.matches("input")) return;
  const at = event.target.closest("li");
  let next = at ? neighbour(at, event.key) : event.key.startsWith("Arrow") && faces.firstChild;
  if (event.key === "ArrowUp" && at?.offsetTop === faces.firstChild?.offsetTop) next = similar.firstChild ?? next;
  if (event.key === "ArrowDown" && at?.offsetTop === similar.lastChild?.offsetTop) next = faces.firstChild;
  if (next) {
    event.preventDefault();
    return next.firstChild.focus();
  }
  press(event, {
    x: () => faces.contains(at) && at.action(),
    j: () => (similar.contains(at) ? at.action() : similar.firstChild?.firstChild.focus()),
    n: () => part("#name").select(), h: part("#hide").onclick, u: undo, "Ctrl+z": undo,
  });
};
