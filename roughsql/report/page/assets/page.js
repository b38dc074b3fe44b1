
"use strict";
// The page reads whole without this. It adds searching, sorting, copying and folding.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const LINES_AT_FIRST = 50;
const FORKS_AT_FIRST = 15;
const lower = (text) => String(text).toLowerCase();
const words = (text) => lower(text).split(/[^\p{L}\p{N}]+/u).filter(Boolean);

// Turns a query into tests that a rule must all pass. It knows the columns, values and labels, so
// that `Fiber optic` and `>50K` are each one thing, and `male` is not a part of `female`.
function reader(rules) {
  const longestFirst = (names) => [...new Set(names.map(lower))].sort((a, b) => b.length - a.length);
  const tests = rules.flatMap((rule) => rule.tests);
  const columns = longestFirst(tests.map((test) => test.column));
  const labels = longestFirst(rules.flatMap((rule) => rule.label ?? []));
  const values = longestFirst([...tests.flatMap((test) => test.values), ...labels]);
  const known = new Map(columns.map((column) => [column, new Set()]));
  for (const test of tests) {
    test.column = lower(test.column);
    test.values = test.values.map(lower);
    for (const value of test.values) known.get(test.column).add(value);
  }

  const takes = (test, value) =>
    known.get(test.column).has(value) && test.values.includes(value) !== test.negated;
  function allows(test, sign, value) {
    const isNegated = sign === "!=" || sign === "is not";
    if (!test.range) {
      if (!known.get(test.column).has(value)) {
        return !isNegated && !test.negated && test.values.some((x) => x.startsWith(value));
      }
      return takes(test, value) !== isNegated;
    }
    const isDate = /^\d{4}-\d\d-\d\d$/.test(value);
    const x = isDate ? Date.parse(value) / 1000 : Number(value);
    const [low, high] = [test.range[0] ?? -Infinity, test.range[1] ?? Infinity];
    const reaches = { "<": low < x, "<=": low < x, ">": x < high, ">=": x <= high };
    return reaches[sign] ?? (low < x && x <= high) !== isNegated;
  }

  return (query) => {
    let rest = lower(query);
    const take = (pattern) => {
      const found = rest.match(pattern);
      if (found) rest = rest.slice(found[0].length);
      return found?.[1];
    };
    const first = (names) =>
      names.find((x) => x && rest.startsWith(x) && /^($|[\s,=<>!])/.test(rest.slice(x.length)));
    const takeName = (name) => {
      if (name) rest = rest.slice(name.length);
      return name;
    };
    const takeValue = () => take(/^["“']([^"”']*)["”']/) ?? takeName(first(values));
    const terms = [];
    while ((take(/^((\s|,|and\s)*)/), rest)) {
      const name = first(columns);
      const column = name?.length >= (first(values) ?? "").length && takeName(name);
      if (column) {
        take(/^(\s*)/);
        const sign = !first(labels) && take(/^(is not\b|is\b|!=|<=|>=|=|<|>)=?\s*/);
        const value = sign && (takeValue() ?? take(/^([^\s,]+)/));
        const passes = (test) => test.column === column && (!value || allows(test, sign, value));
        terms.push((rule) => rule.tests.some(passes));
        continue;
      }
      const value = takeValue();
      if (value !== undefined) {
        const isLabel = (rule) => rule.label != null && lower(rule.label) === value;
        terms.push((rule) => isLabel(rule) || rule.tests.some((test) => takes(test, value)));
        continue;
      }
      for (const word of words(take(/^([^\s,]+)/))) {
        terms.push((rule) => rule.words.some((x) => x.startsWith(word)));
      }
    }
    return terms;
  };
}

function makeSearchable(part) {
  const [form, body, more, count] = ["form", "tbody", ".more", ".count"].map((x) => part.querySelector(x));
  const rules = all("tr", body).map((row) => {
    const rule = JSON.parse(row.dataset.rule);
    const named = rule.tests.flatMap((test) => (test.negated ? [] : test.values));
    const text = [rule.id, rule.label, row.querySelector(".when").textContent, ...named].join(" ");
    return { ...rule, row, words: words(text) };
  });
  const read = reader(rules);
  let limit = LINES_AT_FIRST;

  function apply() {
    const { query, label, order } = form.elements;
    const terms = read(query.value);
    if (label?.value) terms.push((rule) => rule.label === JSON.parse(label.value));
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
    more.textContent = `Show all ${found} rules`;
    more.hidden = !body.querySelector(".later");
  }

  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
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
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy SQL" });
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
  const closed = all(".folded:not([open]), .fork:not([open])");
  closed.forEach((x) => (x.open = true));
  addEventListener("afterprint", () => closed.forEach((x) => (x.open = false)), { once: true });
});
all(".searchable").forEach(makeSearchable);
all(".controls").forEach((controls) => (controls.hidden = false));
