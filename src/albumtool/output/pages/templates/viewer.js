const viewer = document.querySelector("dialog");
const [large, about, path] = viewer.querySelectorAll("div, small, bdi");
const every = [...document.querySelectorAll("main img:not(summary img)")];
let [pictures, shown, touched] = [[], 0, null];

function show(at) {
  shown = Math.min(Math.max(at, 0), pictures.length - 1);
  const { src, alt, dataset } = pictures[shown];
  large.replaceChildren(Object.assign(new Image(), { src, alt, draggable: false }));
  about.textContent = [`${shown + 1} of ${pictures.length}`, dataset.about].filter(Boolean).join(" · ");
  path.textContent = alt;
}

// It goes through the event that the picture is in, or else the page, less what is folded away.
function open(picture) {
  const around = picture.closest(".event, main");
  pictures = every.filter((each) => around.contains(each) && !each.closest("details:not([open])"));
  show(pictures.indexOf(picture));
  viewer.showModal();
  if (history.state !== "large") history.pushState("large", ""); // so that Back closes it
}

for (const picture of every) {
  picture.tabIndex = 0;
  picture.onclick = () => open(picture);
  picture.onkeydown = (event) => {
    if (event.key === "Enter") {
      event.preventDefault();
      open(picture);
    }
  };
}
for (const event of document.querySelectorAll(".event > details")) {
  event.ontoggle = () => event.firstElementChild.scrollIntoView({ block: event.open ? "start" : "nearest" });
}
large.onpointerdown = ({ clientX }) => (touched = clientX);
large.onpointerup = ({ clientX }) => {
  const by = touched - clientX;
  if (Math.abs(by) > 40) show(shown + Math.sign(by));
  else touched = null; // a tap, which closes it
};
viewer.onclick = ({ target }) => {
  if (target.dataset.step) show(shown + Number(target.dataset.step));
  else if (!target.closest("p") && !(large.contains(target) && touched !== null)) viewer.close();
};
viewer.onkeydown = ({ key }) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (by) show(shown + by);
};
history.scrollRestoration = "manual";
let isLeaving = false; // by its own step back, which may end after it has opened again
onpopstate = () => {
  if (!isLeaving) viewer.close();
  else if (viewer.open) history.pushState("large", "");
  isLeaving = false;
};
viewer.onclose = () => {
  if (viewer.open) return;
  if (history.state === "large" && !isLeaving) {
    isLeaving = true;
    history.back();
  }
  pictures[shown].focus();
};
