"use strict";

const COLORS = ["#3b78c3", "#ee8a2b", "#3fa266", "#d1495b", "#8e6bbf",
                "#2bb3c0", "#c9a400", "#e07ab5", "#8c5a3c", "#9bc53d"];
const STRONGEST = 5;
const SMALL_TREE = 40;
const RULES_A_PAGE = 100;
const MOST_DRAWN = 3000;

const find = (selector) => document.querySelector(selector);
const data = JSON.parse(find("#data").textContent);
const color = (label) => COLORS[label] ?? "#98a1ad";
const count = (number) => number.toLocaleString("en-US");

function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share >= 0.9995 && share < 1) return ">99.9%";
  return `${(100 * share).toFixed(1)}%`;
}

// Strings among the children become text, never markup.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function block(className, style) {
  const element = make("i", className);
  Object.assign(element.style, style);
  return element;
}

const labelKey = (label, text = data.labels[label]) =>
  make("span", "key", block("", { background: color(label) }), text);

// The model

const nodes = new Map();
for (const [id, parentId, text, label, counts] of data.nodes) {
  const rows = counts.reduce((sum, [, rows]) => sum + rows, 0);
  const confidence = counts.find(([which]) => which === label)[1] / rows;
  const parent = nodes.get(parentId);
  const node = { id, parent, text, label, counts, rows, confidence, children: [] };
  parent?.children.push(node);
  nodes.set(id, node);
}
const root = nodes.get(data.nodes[0][0]);
const rules = [...nodes.values()].filter((node) => !node.children.length).sort((a, b) => a.id - b.id);
const strongest = new Set(rules.slice(0, Math.min(STRONGEST, Math.ceil(rules.length / 3))));

function path(node) {
  const steps = [];
  for (; node; node = node.parent) steps.unshift(node);
  return steps;
}

const leadsToStrong = new Set([...strongest].flatMap((rule) => path(rule).slice(1, -1)));
const intent = (node) => path(node).slice(1).map((step) => step.text).join(" and ") || root.text;

// The chart

for (const [place, [column, dependency, accuracy, needed]] of data.levels.entries()) {
  const name = make("span", needed ? "" : "quiet", `${place + 1}. ${column}${needed ? "" : " (pruned)"}`);
  const track = make("div", "track",
    block("voted", { width: `${100 * accuracy}%` }), block("certain", { width: `${100 * dependency}%` }));
  const figures = make("span", "quiet", `${percent(dependency)} · ${percent(accuracy)}`);
  find("#chart").append(make("div", "step", name, figures, track));
}
if (!data.levels.length) find("#chart").append("No column was chosen.");

// The tree. A node's children are drawn when it is first opened.

function draw(node) {
  const isLeaf = !node.children.length;
  const mix = make("span", "mix",
    ...node.counts.map(([label, rows]) => block("", { flex: rows, background: color(label) })));
  const share = node.confidence < 1 ? ` ${percent(node.confidence)}` : "";
  const outcome = make("span", "outcome", make(isLeaf ? "b" : "span", "", data.labels[node.label]), share);
  node.row = make(isLeaf ? "div" : "summary", strongest.has(node) ? "row strong" : "row",
    make("span", leadsToStrong.has(node) ? "leads" : "", node.text), outcome, make("span", "size", count(node.rows)), mix);
  node.row.title = intent(node);
  node.row.addEventListener("click", () => choose(node));
  if (isLeaf) return node.row;
  node.details = make("details", "", node.row);
  node.row.addEventListener("click", () => drawChildren(node));
  return node.details;
}

function drawChildren(node) {
  if (node.details.childElementCount > 1) return;
  const list = make("div", "children");
  let drawn = 0;
  const more = make("button", "", "Show more branches");
  node.drawMore = () => {
    for (const child of node.children.slice(drawn, (drawn += MOST_DRAWN))) more.before(draw(child));
    more.hidden = drawn >= node.children.length;
  };
  more.addEventListener("click", node.drawMore);
  list.append(more);
  node.details.append(list);
  node.drawMore();
}

function unfold(node) {
  drawChildren(node);
  node.details.open = true;
}

function reveal(node) {
  for (const step of path(node).slice(1)) {
    unfold(step.parent);
    while (!step.row) step.parent.drawMore();
  }
}

// Level by level, so that a tree too large to draw shows its top.
function expand(most) {
  const queue = [root];
  for (const node of queue) {
    if (node.details && queue.length + node.children.length <= most) {
      unfold(node);
      queue.push(...node.children);
    }
  }
}

function choose(node) {
  find(".chosen")?.classList.remove("chosen");
  node.row.classList.add("chosen");
  const mix = [...node.counts].sort((a, b) => b[1] - a[1]).slice(0, 12)
    .map(([label, rows]) => `${data.labels[label]} ${count(rows)}`).join(", ");
  const region = node.counts.length > 1 ? "boundary" : "positive region";
  find("#intent").replaceChildren(
    make("b", "", `${node.children.length ? "Node" : "Rule"} ${node.id}: `), intent(node),
    make("span", "quiet", `\n${count(node.rows)} rows, ${region}: ${mix}${node.counts.length > 12 ? "…" : ""}`));
}

find("#legend").append(...data.labels.slice(0, COLORS.length).map((_, label) => labelKey(label)));
if (data.labels.length > COLORS.length) find("#legend").append(labelKey(COLORS.length, "others"));
find("#legend").append(make("span", "key quiet", "★ strongest rules, ☆ one inside"));
find("#tree").append(draw(root));
if (nodes.size <= SMALL_TREE) expand(SMALL_TREE);
reveal(rules[0]);
choose(rules[0]);
if (nodes.size > MOST_DRAWN) find("#expand").textContent = "Expand the top";
find("#expand").addEventListener("click", () => expand(MOST_DRAWN));
find("#collapse").addEventListener("click", () => {
  for (const details of document.querySelectorAll("#tree details details")) details.open = false;
});

// The rules

let limit = RULES_A_PAGE;

function ruleRow(rule) {
  const cells = [`${strongest.has(rule) ? "★ " : ""}${rule.id}`, intent(rule), labelKey(rule.label),
                 count(rule.rows), percent(rule.confidence)];
  const row = make("tr", strongest.has(rule) ? "strong" : "", ...cells.map((cell) => make("td", "", cell)));
  row.addEventListener("click", () => {
    reveal(rule);
    choose(rule);
    rule.row.scrollIntoView({ block: "center" });
  });
  return row;
}

// The whole phrase if some rule has it, as in "legs = 2", and else each word.
function matching() {
  const phrase = find("#search").value.trim().toLowerCase();
  const label = find("#label").value;
  const among = rules.filter((rule) => label === "" || rule.label === Number(label));
  if (!phrase) return among;
  for (const rule of among) rule.words ??= `${intent(rule)}\n${data.labels[rule.label]}`.toLowerCase();
  const exact = among.filter((rule) => rule.words.includes(phrase));
  if (exact.length || /[=<>]/.test(phrase)) return exact;
  return among.filter((rule) => phrase.split(/\s+/).every((word) => rule.words.includes(word)));
}

function list(most) {
  limit = most;
  const found = matching();
  find("#rules tbody").replaceChildren(...found.slice(0, limit).map(ruleRow));
  const matches = found.length < rules.length ? `${count(found.length)} that match, among ` : "";
  find("#shown").textContent =
    `Showing ${count(Math.min(limit, found.length))} of ${matches}${count(rules.length)} rules.`;
  find("#more").hidden = found.length <= limit;
}

data.labels.forEach((name, label) => find("#label").append(new Option(name, label)));
find("#search").addEventListener("input", () => list(RULES_A_PAGE));
find("#label").addEventListener("input", () => list(RULES_A_PAGE));
find("#more").addEventListener("click", () => list(2 * limit));
list(RULES_A_PAGE);
