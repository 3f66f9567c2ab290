// Pictures that load when they come into view, and moving among them by key.

export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    target.src = target.dataset.source;
    watcher.unobserve(target);
  }
});

export function picture(photo, size) {
  const image = make("img", { alt: photo.name, draggable: false });
  image.dataset.source = `photo/${photo.id}/${size}`;
  image.onerror = () => {
    const textContent = `${photo.name} is no longer there, or cannot be read`;
    image.replaceWith(make("span", { className: "gone", textContent }));
  };
  watcher.observe(image);
  return image;
}

export function tile(photo, onclick, size = "small") {
  const button = make("button", { className: "tile", title: photo.name, onclick });
  button.dataset.id = photo.id;
  button.append(picture(photo, size));
  const item = make("li");
  item.append(button);
  return item;
}

// The item of a grid that an arrow key leads to, if it is one.
export function neighbour(item, key) {
  const items = [...item.parentNode.children];
  const columns = items.filter((each) => each.offsetTop === items[0].offsetTop).length;
  const by = {
    ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns,
    Home: -items.length, End: items.length,
  }[key];
  return by && items[Math.min(Math.max(items.indexOf(item) + by, 0), items.length - 1)];
}

// Runs the action of the key that was pressed, unless it belongs to a field or to the browser.
export function press(event, actions) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const action = actions[(event.ctrlKey || event.metaKey ? "Ctrl+" : "") + key];
  if (!action || event.altKey || event.target.matches("input")) return;
  event.preventDefault();
  action();
}

// The browser's Back closes it, and stays on the page.
export function openDialog(dialog) {
  if (dialog.open) return;
  dialog.showModal();
  if (!history.state?.isDialog) history.pushState({ isDialog: true }, "");
}

let isLeaving = false;
addEventListener("popstate", () => {
  const dialog = document.querySelector("dialog[open]");
  if (!isLeaving) dialog?.close();
  else if (dialog) history.pushState({ isDialog: true }, ""); // another has opened meanwhile
  isLeaving = false;
});
addEventListener("close", () => {
  if (history.state?.isDialog && !isLeaving && !document.querySelector("dialog[open]")) {
    isLeaving = true;
    history.back();
  }
}, true);

// The second click of a double one would land on whatever has taken the first one's place.
export const once = (action) => (event) => event.detail < 2 && action();

export function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  const middle = (top + bottom) / 2;
  return middle > document.querySelector("header").getBoundingClientRect().bottom && middle < innerHeight;
}
