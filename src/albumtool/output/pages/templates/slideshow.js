const slides = document.querySelector("main");
const [back, place, next, play] = document.querySelector("nav").children;
const count = slides.children.length;
const current = () => Math.round(slides.scrollLeft / slides.clientWidth);
let timer = 0;

function step(by) {
  slides.scrollTo(((current() + by + count) % count) * slides.clientWidth, 0);
}

function playOrPause() {
  timer = timer ? clearInterval(timer) : setInterval(step, 4000, 1);
  play.textContent = timer ? "Pause" : "Play";
}

slides.onscroll = () => (place.textContent = `${current() + 1} / ${count}`);
slides.onscroll();
back.hidden = next.hidden = play.hidden = false;
back.onclick = () => step(-1);
next.onclick = slides.onclick = () => step(1);
play.onclick = playOrPause;
onkeydown = (event) => {
  if (event.key === " " && event.target.matches("button")) return;
  const by = { ArrowLeft: -1, ArrowRight: 1, " ": 1, Home: -current(), End: count - 1 - current() }[event.key];
  if (by !== undefined) {
    event.preventDefault();
    step(by);
  }
};
