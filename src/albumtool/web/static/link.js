// The page's link to albumtool: the picks as they stand, and the changes asked of them.

export let state = null;
const listeners = [];
const notice = document.querySelector("#notice");
let queue = Promise.resolve();
let pending = 0;
let hiding = 0;

export const onChange = (listener) => listeners.push(listener);
const sentence = (text) => text[0].toUpperCase() + text.slice(1);

export function tell(text, isError = false) {
  clearTimeout(hiding);
  if (notice.matches(":popover-open")) notice.hidePopover();
  notice.textContent = text;
  notice.className = isError ? "error" : "";
  if (!text) return;
  notice.showPopover();
  if (!isError) hiding = setTimeout(tell, 3000 + 40 * text.length, "");
}

// Gives the JSON, or any other content as `file`. An `error` has been shown.
export async function ask(path, body) {
  try {
    const response = await fetch(path, body === undefined ? {} : { method: "POST", body });
    if (!response.ok) throw new Error(response.statusText);
    const isJson = response.headers.get("content-type") === "application/json";
    const answer = isJson ? await response.json() : { file: await response.blob() };
    if (answer.error) tell(sentence(answer.error), true);
    return answer;
  } catch {
    tell("albumtool does not answer. Your earlier choices are stored.", true);
    return { error: true };
  }
}

// Changes go one at a time, and each is worked out when its turn comes, so keys may be typed ahead.
export function change(request, afterwards) {
  queue = queue.then(async () => {
    const asked = await request();
    if (!asked) return;
    pending += 1;
    const answer = await ask("change", JSON.stringify({ ...asked, revision: state.revision }));
    pending -= 1;
    if (answer.picks) accept(answer);
    if (answer.error) return;
    tell(answer.message.trim());
    afterwards?.(asked);
  });
}

function accept(news) {
  if (state && news.revision <= state.revision) return;
  const before = state;
  state = news;
  for (const listener of listeners) listener(before);
}

function showWaiting(heading, text, done, total) {
  const [title, bar, line] = document.querySelector("#waiting").children;
  title.textContent = heading;
  line.textContent = text;
  bar.hidden = done === undefined;
  if (total) Object.assign(bar, { max: total, value: done });
  document.querySelector("#waiting").hidden = false;
  document.querySelector("#review").hidden = true;
}

export async function follow() {
  let news = { stamp: "" };
  while (!news.ended) {
    if (news.picks) {
      if (state && !pending && news.revision > state.revision) tell("Changed in another tab.");
      accept(news);
    } else if (news.task) {
      const { task, done, total } = news;
      showWaiting(task, total ? `${done} of ${total}` : "", done, total);
    }
    news = await fetch(`state?after=${encodeURIComponent(news.stamp)}`)
      .then((response) => response.json())
      .catch(() => ({ ended: true }));
  }
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  tell("");
  const stored = "Your choices are stored. Run albumtool review again to go on.";
  showWaiting("The review has ended", news.error ? sentence(news.error) : stored);
}
