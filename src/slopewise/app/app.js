// The tab holds the choices. Each change sends them all, and the reply redraws the page.
const $ = (selector) => document.querySelector(selector);
const PARTS = { tables: "Tables", diagnostics: "Diagnostics", predictions: "Predictions", solution: "Worked solution", away: "Take it away" };
const MOVES_ROWS = ["sheet", "header", "footer", "lines", "where", "separator"];
const REACH = 14;
const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);

let state = { job: "regression", choices: {}, without: [], part: null, at: {}, byJob: {} };
let notice = "";
let earlier = [], columns = [], points = [], drawnFor = "", askedAt = "";
let isBusy = true, waiting = null;

function make(tag, text = "", properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function button(text, onclick, isPressed) {
  const made = make("button", text, { type: "button", onclick });
  if (isPressed !== undefined) made.setAttribute("aria-pressed", isPressed);
  return made;
}

// One question is out at a time. Changes that are made meanwhile go together, afterwards.
function ask(extra = {}) {
  if (isBusy) return void (waiting = { ...waiting, ...extra });
  isBusy = true;
  $("#busy").hidden = false;
  const { content, ...rest } = extra;
  if (content) socket.send(content);
  socket.send(JSON.stringify({ ...state, ...rest }));
}

function change(edit) {
  earlier.push(structuredClone(state));
  edit();
  ask();
}

function choose(name, value) {
  change(() => {
    state.choices[name] = value;
    if (["x", "y", "degree"].includes(name)) {
      Object.assign(state.choices, { formula: "" }, state.beforeRemedy);
      state.beforeRemedy = null;
    }
    if (MOVES_ROWS.includes(name) && state.without.length) {
      state.without = [];
      notice = "That option renumbers the rows, so those that were left out are back.";
    }
  });
}

function toggle(row) {
  const others = state.without.filter((each) => each !== row);
  change(() => (state.without = others.length < state.without.length ? others : [...others, row]));
}

function load(extra) {
  if (extra.content?.size > layout.mostBytes) {
    return refuse(`${extra.upload} is over the limit of ${layout.mostBytes / 2 ** 20} MB. Name it when you start the page, as in: slopewise app FILE`);
  }
  state = { ...state, choices: {}, without: [], at: {}, byJob: {}, beforeRemedy: null };
  askedAt = "?";
  earlier = [];
  waiting = null;
  ask(extra);
}

function field(control) {
  const value = state.choices[control.name] ?? "";
  if (control.kind === "columns") {
    const set = make("fieldset", "", { name: control.name }), list = make("div");
    for (const name of columns) {
      const box = make("input", "", { type: "checkbox", value: name });
      box.onchange = () => choose(control.name, [...set.querySelectorAll(":checked")].map((each) => each.value));
      list.append(make("label", ` ${name}`));
      list.lastChild.prepend(box);
    }
    set.append(make("legend", control.label), list);
    return set;
  }
  const options = { column: ["", ...control.choices, ...columns], choice: control.choices }[control.kind];
  const input = options ? make("select") : make("input", "", { type: "text", value });
  for (const option of options ?? []) input.append(make("option", option, { value: option }));
  input.name = control.name;
  input.onchange = () => choose(control.name, input.value);
  const label = make("label", control.label);
  label.append(input);
  return label;
}

// Controls are made anew only for other columns or another analysis, so the keyboard keeps its place.
function drawControls() {
  const controls = layout.jobs[state.job][1], key = JSON.stringify([state.job, columns]);
  if (key !== drawnFor) {
    if (!drawnFor) $("#reading div").replaceChildren(...layout.reading.map(field));
    $("#controls").replaceChildren(...controls.filter((each) => !each.is_folded).map(field));
    $("#rare div").replaceChildren(...controls.filter((each) => each.is_folded).map(field));
    drawnFor = key;
  }
  $("#job").value = state.job;
  for (const input of document.querySelectorAll("aside [name]")) {
    const value = state.choices[input.name] ?? "";
    if (input.type === "fieldset") for (const box of input.elements) box.checked = value !== "" && value.includes(box.value);
    else if (input.type !== "text" || input !== document.activeElement) input.value = value || (input.options?.[0].value ?? "");
  }
}

function drawData({ columns: kinds, rows, size }, file) {
  const focused = [...document.querySelectorAll("#data button")].indexOf(document.activeElement);
  const table = $("#data table");
  table.replaceChildren();
  const head = table.createTHead().insertRow(), body = table.createTBody();
  head.append(make("th"));
  for (const [name, kind, gaps] of kinds) {
    head.append(make("th", name));
    head.lastChild.append(make("small", gaps ? `${kind}, ${gaps} missing` : kind));
  }
  rows.forEach(([place, ...cells], row) => {
    const line = body.insertRow();
    line.insertCell().append(button(place, () => toggle(row), state.without.includes(row)));
    for (const cell of cells) line.insertCell().textContent = cell;
  });
  table.querySelectorAll("button")[focused]?.focus();
  const first = size > rows.length ? `, of which the first ${rows.length} are shown` : "";
  $("#data h2").textContent = `${file}: ${size.toLocaleString("en")} rows${first}`;
}

function refuse(text, remedies = []) {
  const row = make("p", "", { className: "row" });
  for (const { label, name, value } of remedies) {
    row.append(button(label, () => {
      const input = $(`aside [name="${name}"]`);
      input.closest("details")?.setAttribute("open", "");
      if (value === null) input.focus();
      else choose(name, value);
    }));
  }
  $("#refusal").replaceChildren(make("p", text), row);
  $("#refusal").hidden = !text;
}

function drawResult(result) {
  $("#answer").innerHTML = result.answer; // The library has escaped all text in its HTML.
  points = result.points ?? [];
  $("#glance").classList.toggle("stacked", result.is_wide);
  $("#plot").hidden = !result.plot;
  $("#hint").hidden = !points.length;
  if (result.plot) $("#plot img").src = result.plot;
  const remedies = make("p", "", { className: "row" });
  for (const remedy of result.remedies) {
    remedies.append(button(remedy.label, () => change(() => {
      state.beforeRemedy ??= { weights: state.choices.weights, std_errors: state.choices.std_errors };
      Object.assign(state.choices, remedy.choices);
      state.without = [...new Set([...state.without, ...remedy.without])];
    })));
  }
  $("#tried").replaceChildren(...(result.remedies.length ? [make("h3", "What to try"), remedies] : []));

  const focused = document.activeElement.closest("#parts") && document.activeElement.textContent;
  $("#parts").replaceChildren(...[...result.parts, "away"].map((part) => button(PARTS[part], () => {
    state.part = state.part === part ? null : part;
    ask();
  }, state.part === part)));
  [...$("#parts").children].find((each) => each.textContent === focused)?.focus();
  $("#part").innerHTML = result.part ?? "";
  if (result.picture) $("#part").prepend(make("figure"));
  $("#part figure")?.append(make("img", "", { src: result.picture, alt: "Plots of the residuals" }));
  if (result.lack) $("#part").append(make("p", result.lack, { className: "warning" }));
  const predictors = result.predictors ?? [];
  if (JSON.stringify(predictors) !== askedAt) $("#at").replaceChildren(...predictors.map(pointField));
  askedAt = JSON.stringify(predictors);
  $("#away").hidden = state.part !== "away";
  $("#python").textContent = result.python;
  $("#command").textContent = result.command;
}

function pointField(name) {
  const label = make("label", `At ${name} `), value = state.at[name] ?? "";
  label.append(make("input", "", { type: "text", value, placeholder: "one value, or a; b; c" }));
  label.onchange = (event) => {
    state.at[name] = event.target.value;
    ask();
  };
  return label;
}

function drawChanges(without) {
  const { formula, weights } = state.choices;
  const undo = button("Undo", () => {
    state = { ...earlier.pop(), part: state.part };
    ask();
  });
  $("#changes").replaceChildren(
    ...(earlier.length ? [undo] : []),
    formula ? ` Model: ${formula}.` : "",
    weights ? ` Weights: ${weights}.` : "",
    without.length ? " Left out:" : "",
    ...without.map(([row, place]) => button(`${place} ×`, () => toggle(row))),
  );
}

function save({ name, content }) {
  const bytes = Uint8Array.from(atob(content), (character) => character.charCodeAt(0));
  make("a", "", { href: URL.createObjectURL(new Blob([bytes])), download: name }).click();
}

function resume() {
  const next = waiting;
  isBusy = false;
  waiting = null;
  if (next) ask(next);
  return next;
}

socket.onopen = () => resume() || ask();
socket.onmessage = (event) => {
  const reply = JSON.parse(event.data);
  if (reply.download) save(reply.download);
  if (resume()) return; // This reply is already out of date.
  state.choices = reply.choices ?? state.choices;
  columns = reply.data?.columns.map(([name]) => name) ?? columns;
  drawControls();
  $("#welcome").hidden = Boolean(reply.file);
  $("#data").hidden = !reply.data;
  if (reply.data) drawData(reply.data, reply.file);
  refuse(reply.refusal ?? "", reply.remedies);
  $("#cautions").replaceChildren(...[notice, ...reply.cautions].filter(Boolean).map((text) => make("p", text)));
  notice = "";
  $("#result").hidden = $("#more").hidden = !reply.result;
  if (reply.result) drawResult(reply.result);
  drawChanges(reply.without ?? []);
  $("#busy").hidden = true;
};
socket.onclose = () => {
  isBusy = $("#busy").hidden = true;
  refuse("Slopewise has stopped, so this page no longer follows changes. Start it again in the terminal.");
};

function nearest(event) {
  const box = $("#plot img").getBoundingClientRect();
  let best = null;
  for (const [row, across, down, label] of points) {
    const x = box.left + (box.width * across) / 1000, y = box.top + (box.height * down) / 1000;
    const distance = Math.hypot(x - event.clientX, y - event.clientY);
    if (distance < (best?.distance ?? REACH)) best = { row, x, y, distance, label };
  }
  return best;
}

function nameRow(point) {
  $("#tip").hidden = $("#ring").hidden = !point;
  $("#plot").style.cursor = point ? "pointer" : "";
  if (!point) return;
  $("#tip").textContent = point.label;
  Object.assign($("#ring").style, { left: `${point.x}px`, top: `${point.y}px` });
  Object.assign($("#tip").style, { left: `${point.x + REACH}px`, top: `${point.y + REACH}px` });
}

$("#plot").onpointermove = (event) => nameRow(nearest(event));
$("#plot").onpointerleave = () => nameRow(null);
$("#plot").onclick = (event) => {
  const point = nearest(event);
  nameRow(null);
  if (point) toggle(point.row);
};

for (const [key, [title]] of Object.entries(layout.jobs)) $("#job").append(make("option", title, { value: key }));
$("#job").onchange = () => change(() => {
  const old = (state.byJob[state.job] = state.choices), x = [old.x ?? []].flat();
  const reading = Object.fromEntries(layout.reading.map(({ name }) => [name, old[name]]));
  state.job = $("#job").value;
  const own = state.byJob[state.job] ?? { y: old.y, x: state.job === "regression" ? x : x[0] };
  state.choices = { ...own, ...reading };
  state.beforeRemedy = null;
});
$("#example").onchange = (event) => event.target.value && load({ example: event.target.value });
$("#open").onclick = () => $("#file").click();
const openFile = (file) => file && load({ upload: file.name, content: file });
$("#file").onchange = (event) => {
  openFile(event.target.files[0]);
  event.target.value = $("#example").value = "";
};
$("#paste").oninput = (event) => {
  if (!event.target.value.trim().includes("\n")) return;
  openFile(new File([event.target.value], "pasted.txt"));
  event.target.value = $("#example").value = "";
};
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  openFile(event.dataTransfer.files[0]);
});
for (const each of document.querySelectorAll("[data-ending]")) each.onclick = () => ask({ download: each.dataset.ending });
drawControls();
