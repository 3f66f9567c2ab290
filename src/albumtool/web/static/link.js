// The page's link to albumtool: the state as it stands, and the changes asked of it.

import { make } from "./pictures.js";

export let state = null;
const listeners = [];
const notice = document.querySelector("#notice");
const SILENT_TRIES = 4;
let queue = Promise.resolve();
let pending = 0;
let hiding = 0;

export const onChange = (listener) => listeners.push(listener);
export const undo = () => change(() => ({ action: "undo" }));
const sentence = (text) => text[0].toUpperCase() + text.slice(1);

export function tell(text, { isError = false, canUndo = false } = {}) {
  clearTimeout(hiding);
  if (notice.matches(":popover-open")) notice.hidePopover();
  notice.replaceChildren(text, ...(canUndo ? [make("button", { textContent: "Undo", onclick: undo })] : []));
  notice.className = isError ? "error" : "";
  if (!text) return;
  (document.querySelector("dialog[open]") ?? document.body).append(notice); // all else is inert
  notice.showPopover();
  if (!isError) hiding = setTimeout(tell, (canUndo ? 8000 : 3000) + 40 * text.length, "");
}

// Gives the JSON, or any other content as `file`. An `error` has been shown.
export async function ask(path, body) {
  try {
    const response = await fetch(path, body === undefined ? {} : { method: "POST", body });
    if (!response.ok) throw new Error(response.statusText);
    const isJson = response.headers.get("content-type") === "application/json";
    const answer = isJson ? await response.json() : { file: await response.blob() };
    if (answer.error) tell(sentence(answer.error), { isError: true });
    return answer;
  } catch {
    tell("albumtool did not answer; try again.", { isError: true });
    return { error: true };
  }
}

// Changes go one at a time, and each is worked out when its turn comes, so keys may be typed ahead.
export function change(request, afterwards) {
  queue = queue.then(async () => {
    const asked = await request();
    if (!asked) return;
    const { revision, undoable } = state;
    pending += 1;
    const answer = await ask("change", JSON.stringify({ ...asked, revision }));
    pending -= 1;
    if (answer.revision) accept(answer);
    if (answer.error) return;
    tell(answer.message.trim(), { canUndo: answer.undoable > undoable });
    await afterwards?.(asked);
  }).catch(reportError);
}

function accept(news) {
  show("#page");
  if (state && news.revision <= state.revision) return;
  const before = state;
  state = news;
  for (const listener of listeners) listener(before);
}

function show(wanted) {
  for (const part of ["#waiting", "#page"]) document.querySelector(part).hidden = part !== wanted;
}

function showWaiting(heading, text, done, total) {
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  tell("");
  const [title, bar, line] = document.querySelector("#waiting").children;
  title.textContent = heading;
  line.textContent = text;
  bar.hidden = done === undefined;
  if (total) Object.assign(bar, { max: total, value: done });
  show("#waiting");
}

// A failed request may be a laptop waking up, so it goes on asking, and the page comes back.
export async function follow(stored) {
  let [stamp, failures] = ["", 0];
  while (true) {
    const news = await fetch(`state?after=${encodeURIComponent(stamp)}`)
      .then((response) => response.json())
      .catch(() => null);
    [stamp, failures] = news ? [news.stamp, 0] : ["", failures + 1];
    if (!news) {
      if (failures === SILENT_TRIES) showWaiting("albumtool does not answer", stored);
      await new Promise((resolve) => setTimeout(resolve, 300 * Math.min(failures, 10)));
    } else if (news.ended) {
      return showWaiting("The review has ended", news.error ? sentence(news.error) : stored);
    } else if (news.revision) {
      if (state && !pending && news.revision > state.revision) tell("Changed in another tab.");
      accept(news);
    } else {
      showWaiting(news.task, news.total ? `${news.done} of ${news.total}` : "", news.done, news.total);
    }
  }
}
