const viewer = document.querySelector("dialog");
const [large, caption] = viewer.querySelectorAll("div, p");
const pictures = [...document.querySelectorAll("main img:not(summary img)")];
let shown = 0;

function show(at) {
  shown = Math.min(Math.max(at, 0), pictures.length - 1);
  const { src, alt } = pictures[shown];
  large.replaceChildren(Object.assign(new Image(), { src, alt }));
  caption.textContent = alt;
  if (!viewer.open) viewer.showModal();
}

pictures.forEach((picture, at) => {
  picture.tabIndex = 0;
  picture.onclick = () => show(at);
  picture.onkeydown = (event) => {
    if (event.key === "Enter") {
      event.preventDefault();
      show(at);
    }
  };
});
viewer.onclick = ({ target }) =>
  target.dataset.step ? show(shown + Number(target.dataset.step)) : viewer.close();
viewer.onkeydown = ({ key }) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (by) show(shown + by);
};
viewer.onclose = () => pictures[shown].focus();
