// Links to the sections, and ways to take each table and figure away.
function make(tag, text, properties) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function offer(subject, ...tools) {
  const bar = make("p", "", { className: "tools on-screen" });
  bar.append(...tools);
  subject.after(bar);
}

// A spreadsheet would take some text for a formula, unless it begins with an apostrophe.
function cellsOf(table) {
  const inert = (text) => (/^\s*[=+\-@]/.test(text) && isNaN(text) ? `'${text}` : text);
  return [...table.rows].map((row) => [...row.cells].map((cell) => inert(cell.textContent)));
}

function joined(table, separator) {
  const quoted = (text) => (text.includes(separator) || text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text);
  return cellsOf(table).map((cells) => cells.map(quoted).join(separator) + "\n").join("");
}

const headings = [...document.querySelectorAll("h2")];
headings.forEach((heading, i) => {
  heading.id = `section-${i + 1}`;
  const link = make("a", heading.textContent, { href: `#${heading.id}` });
  link.addEventListener("click", () => heading.closest("details")?.setAttribute("open", ""));
  if (headings.length > 2) document.querySelector("nav").append(link);
});

document.querySelectorAll("table").forEach((table, i) => {
  const copy = make("button", "Copy table", { type: "button" });
  copy.addEventListener("click", async () => {
    await navigator.clipboard.writeText(joined(table, "\t"));
    copy.textContent = "Copied";
  });
  const href = `data:text/csv;charset=utf-8,${encodeURIComponent(`\ufeff${joined(table, ",")}`)}`;
  offer(table, copy, make("a", "Download CSV", { href, download: `table-${i + 1}.csv` }));
});

document.querySelectorAll("figure img").forEach((image, i) => {
  offer(image, make("a", "Download figure", { href: image.src, download: `figure-${i + 1}.svg` }));
});

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
