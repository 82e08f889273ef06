// Name the row nearest the pointer, or the finger.
const tip = document.getElementById("tip");
const ring = document.getElementById("ring");
const { names, rows } = JSON.parse(tip.dataset.values);
const REACH = 16;

function describe(row) {
  const [place, ...values] = rows[row];
  return [place, ...values.map((value, i) => `${names[i]}: ${value}`)].join("\n");
}

function nearest(points, box, event) {
  let best = null;
  for (const [row, across, down] of points) {
    const x = box.left + (box.width * across) / 1000;
    const y = box.top + (box.height * down) / 1000;
    const distance = Math.hypot(x - event.clientX, y - event.clientY);
    if (distance < (best?.distance ?? REACH)) best = { row, x, y, distance };
  }
  return best;
}

function show(point) {
  tip.hidden = ring.hidden = !point;
  if (!point) return;
  tip.textContent = describe(point.row);
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = `${Math.max(4, Math.min(point.x - tip.offsetWidth / 2, room))}px`;
  tip.style.top = `${Math.max(4, point.y - tip.offsetHeight - 12)}px`;
  ring.style.left = `${point.x}px`;
  ring.style.top = `${point.y}px`;
}

for (const figure of document.querySelectorAll("figure")) {
  const points = JSON.parse(figure.dataset.points);
  const follow = (event) => show(nearest(points, figure.querySelector("img").getBoundingClientRect(), event));
  figure.addEventListener("pointermove", follow);
  figure.addEventListener("pointerdown", follow);
  // A finger leaves as soon as it lifts, and its tip should stay.
  figure.addEventListener("pointerleave", (event) => event.pointerType === "touch" || show(null));
}
addEventListener("scroll", () => show(null));
