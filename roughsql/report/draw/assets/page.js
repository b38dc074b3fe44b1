
"use strict";
// The page reads whole without this. It adds searching, sorting, adding up, copying and folding.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const make = (tag, fields) => Object.assign(document.createElement(tag), fields);
const LINES_AT_FIRST = 50;
const FORKS_AT_FIRST = 15;
const EXAMPLES = { number: "7,000", date: "2025-01-31", timestamp: "2025-01-31 14:30", time: "14:30" };

// Reads a number as the page writes it. Dates and times are seconds since 1970, as in the rules.
function parsed(text, kind) {
  if (kind === "number") return text.trim() ? Number(text.replace(/[,\s]/g, "").replace("−", "-")) : NaN;
  const moment = kind === "time" ? `1970-01-01T${text}` : text.includes(":") ? text : `${text}T00:00`;
  return /^\d{4}-\d\d-\d\d/.test(moment) ? Date.parse(`${moment.replace(" ", "T")}Z`) / 1000 : NaN;
}

// Whether a rule's test takes what was typed, or null if that is no value of the column.
// `holds` is the column's categories, or else its kind.
function taker(holds, text) {
  if (!text) return () => true;
  if (Array.isArray(holds)) {
    const alike = holds.includes(text) ? [text] : holds.filter((x) => x.toLowerCase() === text.toLowerCase());
    if (alike.length) return (test) => alike.some((x) => test.values.includes(x) !== test.negated);
  }
  if (/^\(?missing\)?$/i.test(text)) return (test) => test.missing;
  const x = Array.isArray(holds) ? NaN : parsed(text, holds);
  if (Number.isNaN(x)) return null;
  return ({ range }) => range && (range[0] ?? -Infinity) < x && x <= (range[1] ?? Infinity);
}

function makeSearchable(part) {
  const [form, body, more, count] = ["form", "tbody", ".more", ".count"].map((x) => part.querySelector(x));
  const rules = all("tr", body).map((row) => ({ ...JSON.parse(row.dataset.rule), row }));
  const columns = JSON.parse(part.dataset.columns);
  const { column, value, label, number, order } = form.elements;
  let [limit, chosen] = [LINES_AT_FIRST, null];

  function apply() {
    const [name, holds] = columns[column.value] ?? [];
    if (chosen !== column.value) {
      chosen = column.value;
      const known = Array.isArray(holds) ? holds : [];
      value.list.replaceChildren(...[...known, "(missing)"].map((x) => make("option", { value: x })));
      value.placeholder = holds ? `such as ${known[0] ?? EXAMPLES[holds]}` : "";
    }
    const takes = holds && taker(holds, value.value);
    const terms = [
      holds && ((rule) => takes && rule.tests.some((test) => test.column === name && takes(test))),
      label?.value && ((rule) => rule.label === JSON.parse(label.value)),
      number.value && ((rule) => rule.id === Number(number.value)),
    ].filter(Boolean);
    const [sign, key] = order.value.startsWith("-") ? [-1, order.value.slice(1)] : [1, order.value];
    rules.sort((a, b) => sign * (a[key] - b[key]) || a.id - b.id);
    let [found, lines] = [0, 0];
    for (const rule of rules) {
      rule.row.hidden = !terms.every((passes) => passes(rule));
      rule.row.classList.toggle("later", !rule.row.hidden && lines > limit);
      if (!rule.row.hidden) [found, lines] = [found + 1, lines + rule.length + 1];
    }
    body.append(...rules.map((rule) => rule.row));
    count.textContent = terms.length ? `${found} of ${rules.length} rules match.` : "";
    if (value.value && !holds) count.textContent = "Choose the column of that value.";
    if (holds && !takes) count.textContent = `That is no value of ${name}. Try one ${value.placeholder}.`;
    more.textContent = `Show all ${found} rules`;
    more.hidden = !body.querySelector(".later");
  }

  column.addEventListener("input", () => (value.value = ""));
  form.addEventListener("input", apply);
  more.addEventListener("click", () => {
    const next = body.querySelector(".later summary");
    limit = Infinity;
    apply();
    next.focus();
  });
  // After Back, a browser fills the form in again, late and without an event.
  addEventListener("pageshow", () => setTimeout(apply));
  apply();
}

// A row meets one line of each column, and any of the lines that test several.
function makeAddable(card) {
  const form = card.querySelector(".total");
  const { total, result } = form.elements;
  for (const row of all("tbody tr", card)) {
    const { points, column } = JSON.parse(row.dataset.rule);
    const tick = make("input", { type: column === null ? "checkbox" : "radio", name: `of ${column}`, value: points });
    const [words, label] = [row.querySelector(".test"), make("label")];
    label.append(tick, ...words.childNodes);
    words.append(label);
  }
  function show(event) {
    if (event?.target !== total) {
      const sum = all(":checked", card).reduce((sum, x) => sum + Number(x.value), Number(form.dataset.base));
      total.value = Number(sum.toPrecision(Math.abs(sum) < 100 ? 4 : 7));
    }
    const x = parsed(total.value, "number");
    const chance = `${(100 / (1 + Math.exp((form.dataset.offset - x) / form.dataset.factor))).toFixed(1)}%`.replace(/^0\.0/, "<0.1").replace("100.0", ">99.9");
    result.value = Number.isNaN(x) ? "" : form.dataset.odds === "1" ? chance : x.toLocaleString("en");
  }
  card.addEventListener("input", show);
  show();
}

async function copy(button, code) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(code);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C";
  }
  setTimeout(() => (button.textContent = "Copy SQL"), 2500);
}

for (const pre of all("pre")) {
  const button = make("button", { type: "button", textContent: "Copy SQL" });
  button.ariaLive = "polite";
  button.addEventListener("click", () => copy(button, pre.firstChild));
  pre.after(button);
}
for (const button of all(".tree .controls button")) {
  button.addEventListener("click", () => {
    all(".fork").forEach((fork, place) => (fork.open = button.value === "open" || !place));
  });
}
if (all(".fork").length > FORKS_AT_FIRST) all(".fork .fork .fork .fork").forEach((x) => (x.open = false));
// A drag that selects a line's text ends in a click, which must not fold it.
document.addEventListener("click", (event) => {
  const [summary, selection] = [event.target.closest("summary"), getSelection()];
  if (event.detail && summary?.contains(selection.anchorNode) && !selection.isCollapsed) {
    event.preventDefault();
  }
});
// For browsers whose print style can't open what is folded.
addEventListener("beforeprint", () => {
  const closed = all(":is(.folded, .others, .fork):not([open])");
  closed.forEach((x) => (x.open = true));
  addEventListener("afterprint", () => closed.forEach((x) => (x.open = false)), { once: true });
});
addEventListener("submit", (event) => event.preventDefault());
all(".searchable").forEach(makeSearchable);
all(".card").forEach(makeAddable);
all(".controls").forEach((controls) => (controls.hidden = false));
