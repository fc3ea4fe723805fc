"use strict";
// Names come from the user's module. They reach the page only as text nodes and titles, never as markup.

const { report, labels } = JSON.parse(document.getElementById("data").textContent);
const LABELS = new Map(labels);
const ROW_HEIGHT = 56;
const PLOT_HEIGHT = 320;
const LINE_HEIGHT = 13;
const MOST_LISTED = 3;
const ADDRESSING = {
  field: "A field of the kernel's struct, at a constant offset",
  fixed: "One address in every kernel that reaches it through a function",
  table: "Functions look its address up in a table",
  pinned: "It came with an absolute address",
  earlier: "A member of a struct that an earlier lowering made",
  slice: "A promoted alloca, with a copy for each work-item",
  dynamic: "Dynamic LDS, which starts where the frame ends",
  barrier: "A named barrier, which takes no bytes of the frame",
};

const byId = (id) => document.getElementById(id);
const short = (name) => LABELS.get(name) ?? name;
const number = new Intl.NumberFormat("en-US").format;
const percent = (part, whole) => `${(100 * part) / whole}%`;
const total = (kernel) => kernel.size + (kernel.dynamic_size ?? 0);
const occupancyOf = (kernel) => `${kernel.dynamic_size === null ? "\u2264 " : ""}${kernel.occupancy}`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const joined = (parts, separator) => parts.flatMap((part, index) => (index ? [separator, part] : [part]));

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

function styled(made, style, title = "") {
  Object.assign(made.style, style);
  if (title) made.title = title;
  return made;
}

const symbol = (name) => styled(element("span", "name", short(name)), {}, name);

function table(className, headings, rows) {
  const head = element("tr", "", headings.map((heading) => element("th", "", heading)));
  const body = rows.map((cells) => element("tr", "", cells.map((cell) => element("td", "", cell))));
  return element("table", className, element("thead", "", head), element("tbody", "", body));
}

// Its content is built when it is first opened.
function folded(title, build) {
  const details = element("details", "", element("summary", "", title));
  details.addEventListener("toggle", () => details.append(build()), { once: true });
  return details;
}

function fullName({ name, demangled }) {
  const build = () => element("div", "", [...new Set([demangled, name])].map((one) => element("p", "name", one)));
  return short(demangled) !== name && folded("Full name", build);
}

// The frame: addresses downwards, barrier phases to the right.

function runsOf(phases) {
  const runs = [];
  for (const phase of phases) {
    if (runs.at(-1)?.end === phase) runs.at(-1).end++;
    else runs.push({ start: phase, end: phase + 1 });
  }
  return runs;
}

function blocksOf(kernel) {
  const blocks = [];
  const everyPhase = Array.from({ length: kernel.phases }, (_, phase) => phase);
  kernel.variables.forEach((variable, row) => {
    if (variable.addressing === "dynamic" || variable.addressing === "barrier") return;
    const end = variable.address + variable.stride * (kernel.work_items - 1) + variable.size;
    const last = blocks.at(-1);
    // The slices of promoted allocas interleave, so they are drawn as one.
    if (variable.stride && last?.variable.stride && variable.address < last.end) {
      last.end = Math.max(last.end, end);
      last.label += `, ${short(variable.demangled)}`;
    } else {
      const phases = variable.phases?.length ? variable.phases : everyPhase;
      blocks.push({ variable, row, start: variable.address, end, phases, label: short(variable.demangled), lane: 0, lanes: 1 });
    }
  });
  return blocks;
}

// Variables can share bytes within one phase: on different branches, or where an earlier lowering hid their phases.
function assignLanes(blocks) {
  const sharing = blocks.filter((block) => block.variable.shares_with.length);
  const meet = (a, b) => a !== b && a.start < b.end && b.start < a.end && a.phases.some((one) => b.phases.includes(one));
  const crowded = sharing.filter((block) => sharing.some((other) => meet(block, other)));
  crowded.forEach((block, index) => {
    const taken = new Set(crowded.slice(0, index).filter((other) => meet(block, other)).map((other) => other.lane));
    while (taken.has(block.lane)) block.lane++;
  });
  const lanes = 1 + Math.max(0, ...crowded.map((block) => block.lane));
  for (const block of crowded) block.lanes = lanes;
}

function boxesOf(block, kernel, height) {
  const { variable, start, end, lane, lanes } = block;
  const runs = lanes > 1 ? block.phases.map((phase) => ({ start: phase, end: phase + 1 })) : runsOf(block.phases);
  const isBehind = variable.addressing === "pinned" && kernel.variables.some((other) => other.holder === variable.name);
  const hasRoom = !isBehind && ((end - start) / height) * PLOT_HEIGHT >= LINE_HEIGHT;
  const title = `${variable.stride ? block.label : variable.demangled}\nbytes ${number(start)} to ${number(end)}, ${variable.addressing}`;
  return runs.map((run) => {
    const width = (run.end - run.start) / lanes;
    const box = styled(element("div", "box", hasRoom && element("span", "", block.label)), {
      top: percent(start, height),
      height: percent(end - start, height),
      left: percent(run.start + lane * width, kernel.phases),
      width: percent(width, kernel.phases),
      background: `var(--${variable.addressing})`,
    }, title);
    box.onclick = () => pointAt(block.row);
    return box;
  });
}

function pointAt(index) {
  const rows = [...document.querySelectorAll(".variables tbody tr")];
  rows.forEach((row, at) => row.classList.toggle("chosen", at === index));
  rows[index].scrollIntoView({ block: "nearest" });
}

// Of labels that would run into each other, the first stays.
function spaced(items, height) {
  const kept = [];
  for (const item of items) {
    if (kept.every((other) => (Math.abs(other.at - item.at) / height) * PLOT_HEIGHT >= LINE_HEIGHT)) kept.push(item);
  }
  return kept;
}

function marksOf(kernel) {
  const step = kernel.next_step;
  const marks = [{ at: kernel.limit, kind: "bad", label: "limit" }];
  if (step) marks.push({ at: total(kernel) - step.bytes_to_free, kind: "good", label: `occupancy ${step.occupancy}` });
  if (kernel.dynamic_size !== null) marks.push({ at: kernel.budget + kernel.dynamic_size, kind: "", label: "budget" });
  // A distant line would squeeze the frame itself.
  return marks.filter((mark) => mark.at <= 2 * total(kernel));
}

function drawFrame(kernel) {
  const blocks = blocksOf(kernel);
  const marks = marksOf(kernel);
  const end = kernel.size + (kernel.dynamic_size ?? Math.max(kernel.size / 6, 1));
  const height = Math.max(end, ...marks.map((mark) => mark.at));
  const plot = styled(element("div", "plot"), { minWidth: `${24 * kernel.phases}px` });
  const isTraced = kernel.variables.some((variable) => variable.phases);
  for (let phase = 0; phase < kernel.phases; phase++) {
    const label = !isTraced ? "whole kernel" : kernel.phases > 10 ? String(phase) : `phase ${phase}`;
    plot.append(styled(element("div", "phase", label), { left: percent(phase, kernel.phases), width: percent(1, kernel.phases) }));
  }
  assignLanes(blocks);
  // Large ones first, so that a struct lies behind its members and a thin box is not covered.
  const area = (block) => block.end - block.start + (block.variable.addressing === "pinned");
  blocks.sort((a, b) => area(b) - area(a));
  for (const block of blocks) plot.append(...boxesOf(block, kernel, height));
  if (end > kernel.size) {
    const label = `added by the launch: ${kernel.dynamic_size === null ? "unknown" : counted(kernel.dynamic_size, "byte")}`;
    const place = { top: percent(kernel.size, height), height: percent(end - kernel.size, height), width: "100%" };
    plot.append(styled(element("div", "box", element("span", "", label)), { ...place, background: "var(--dynamic)" }));
  }
  const edges = [0, kernel.size, ...blocks.flatMap((block) => [block.start, block.end])];
  for (const { at } of spaced(edges.map((at) => ({ at })), height)) {
    plot.append(styled(element("div", "tick", number(at)), { top: percent(at, height) }));
  }
  for (const { at, kind, label } of spaced(marks, height)) {
    plot.append(styled(element("div", `mark ${kind}`, element("span", "", `${label}: ${number(at)}`)), { top: percent(at, height) }));
  }
  return element("div", "chart", plot);
}

// One kernel.

function figure(label, value, className = "") {
  return element("div", "", element("dt", "", label), element("dd", className, value));
}

function figuresOf(kernel) {
  const step = kernel.next_step;
  const added = kernel.dynamic_size === null ? " + ?" : kernel.dynamic_size ? ` + ${number(kernel.dynamic_size)}` : "";
  let next = figure("Next step", kernel.dynamic_size === null ? "unknown" : "none by LDS");
  if (kernel.over_limit) next = figure("Over the limit by", counted(kernel.over_limit, "byte"), "bad");
  else if (step) next = figure(`To reach occupancy ${step.occupancy}`, `free ${counted(step.bytes_to_free, "byte")}`);
  return element("dl", "figures",
    figure("Bytes of LDS", number(kernel.size) + added),
    figure("Budget", number(kernel.budget)),
    figure("Limit", number(kernel.limit)),
    figure("Occupancy by LDS", occupancyOf(kernel)),
    next);
}

function comparisonOf(kernel) {
  if (!report.is_compared && !kernel.llc_output) return null;
  // The last of each is the sign of a welcome change.
  const measures = [["lds", "LDS", 0], ["scratch", "Scratch", -1], ["occupancy", "Occupancy", 1]];
  return element("dl", "figures", measures.map(([key, label, better]) => {
    const pair = [kernel.llc_input?.[key] ?? null, kernel.llc_output?.[key] ?? null];
    const [before, after] = pair.map((value) => (value === null ? "?" : number(value)));
    if (!report.is_compared) return figure(`${label}, compiled`, after);
    const gain = pair.includes(null) ? 0 : (pair[1] - pair[0]) * better;
    return figure(`${label}: llc alone \u2192 with ldslower`, `${before} \u2192 ${after}`, gain > 0 ? "good" : gain < 0 ? "bad" : "");
  }));
}

function errorsOf(module) {
  return [["input", module.llc_input_error], ["output", module.llc_output_error]]
    .filter(([, error]) => error)
    .map(([side, error]) => element("pre", "bad name", `llc cannot compile the ${side}: ${error}`));
}

function variablesOf(kernel) {
  const demangled = new Map(kernel.variables.map((variable) => [variable.name, variable.demangled]));
  const names = (others) => joined(others.map((name) => symbol(demangled.get(name) ?? name)), ", ");
  const apart = ({ others, reason }) => others.length > MOST_LISTED
    ? folded(`Not overlaid with ${others.length} others: ${reason}`, () => element("div", "", names(others)))
    : element("div", "faint", "Not overlaid", others.length && " with ", names(others), `: ${reason}`);
  return table("variables", ["Address", "Size", "Addressing", "Variable, and its call path", "Sharing"], kernel.variables.map((variable) => [
    variable.addressing === "barrier" ? `0x${variable.address.toString(16)}` : number(variable.address),
    (variable.stride ? `${kernel.work_items} \u00d7 ` : "") + number(variable.size),
    styled(element("span", "tag", variable.addressing), { background: `var(--${variable.addressing})` }, ADDRESSING[variable.addressing]),
    [
      element("b", "", symbol(variable.demangled)),
      fullName(variable),
      element("div", "faint", joined(variable.path.map(symbol), " \u2192 ")),
    ],
    [
      variable.shares_with.length && element("div", "good", "Shares bytes with ", names(variable.shares_with)),
      ...variable.kept_apart.map(apart),
    ],
  ]));
}

function decisionsOf(decisions, verb) {
  return table("", ["What", "In", verb, "How, or why not"], decisions.map((decision) => [
    symbol(decision.subject), symbol(decision.function), decision.done ? "yes" : "no", decision.reason,
  ]));
}

function showKernel(kernel) {
  if (!kernel) return byId("kernel").replaceChildren(report.kernels.length ? "No kernel matches." : "There are no kernels.");
  const facts = [kernel.module, kernel.processor, `groups of up to ${counted(kernel.work_items, "work-item")}`];
  if (kernel.added_barriers) facts.push(`${counted(kernel.added_barriers, "barrier")} added`);
  if (!kernel.is_exact) facts.push("llc may add to the frame");
  const hasFrame = kernel.size || kernel.dynamic_size !== 0;
  byId("kernel").replaceChildren(element("div", "",
    element("h2", "", short(kernel.demangled)),
    element("p", "faint", facts.join(" \u00b7 ")),
    fullName(kernel),
    figuresOf(kernel),
    comparisonOf(kernel),
    errorsOf(report.modules.find((module) => module.name === kernel.module)),
    hasFrame ? [element("h3", "", "Addresses against barrier phases"), drawFrame(kernel)] : element("h3", "", "It uses no LDS."),
    kernel.variables.length && [element("h3", "", "Variables"), variablesOf(kernel)],
    kernel.allocas.length && [element("h3", "", "Allocas"), decisionsOf(kernel.allocas, "Promoted")]));
}

function showProgram() {
  for (const module of report.modules.filter((one) => one.distribution.length)) {
    const title = `Copies, scatters and gathers in ${module.name} (${number(module.distribution.length)})`;
    byId("program").append(folded(title, () => decisionsOf(module.distribution, "Distributed")));
  }
  const notes = () => element("ul", "", report.notes.map((note) => element("li", "name", note)));
  if (report.notes.length) byId("program").append(folded(counted(report.notes.length, "note"), notes));
}

// The list of kernels. Only the rows in view exist.

const toFree = (kernel) => kernel.next_step?.bytes_to_free ?? Number.MAX_SAFE_INTEGER;
const collator = new Intl.Collator("en", { numeric: true });
const ORDERS = {
  occupancy: (a, b) => a.occupancy - b.occupancy || total(b) - total(a),
  size: (a, b) => total(b) - total(a),
  step: (a, b) => toFree(a) - toFree(b),
  name: (a, b) => collator.compare(short(a.demangled), short(b.demangled)),
  module: () => 0,
};
const searchTexts = new Map();
let listed = [];
let chosen;

function searchText(kernel) {
  if (!searchTexts.has(kernel)) {
    const names = kernel.variables.flatMap((variable) => [variable.name, variable.demangled, ...variable.path]);
    searchTexts.set(kernel, [...new Set([kernel.name, kernel.demangled, kernel.module, ...names])].join("\n").toLowerCase());
  }
  return searchTexts.get(kernel);
}

function rowOf(kernel, index) {
  const standing = kernel.over_limit ? `${number(kernel.over_limit)} over the limit` : `occupancy ${occupancyOf(kernel)}`;
  const filled = percent(Math.min(total(kernel), kernel.limit), kernel.limit || 1);
  const row = element("div", "row",
    element("div", "name", short(kernel.demangled)),
    element("div", kernel.over_limit ? "bad" : "faint", `${counted(total(kernel), "byte")} \u00b7 ${standing}`),
    styled(element("div", kernel.over_limit ? "meter bad" : "meter"), { width: filled }));
  row.setAttribute("role", "option");
  row.setAttribute("aria-selected", kernel === chosen);
  row.onclick = () => choose(kernel);
  return styled(row, { top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` }, kernel.demangled);
}

function drawRows() {
  const first = Math.max(0, Math.floor(byId("list").scrollTop / ROW_HEIGHT) - 4);
  const inView = listed.slice(first, first + Math.ceil(byId("list").clientHeight / ROW_HEIGHT) + 8);
  byId("rows").replaceChildren(...inView.map((kernel, index) => rowOf(kernel, first + index)));
}

function choose(kernel) {
  chosen = kernel;
  showKernel(kernel);
  document.querySelector("main").scrollTop = 0;
  drawRows();
}

function refresh() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  listed = report.kernels.filter((kernel) => words.every((word) => searchText(kernel).includes(word)));
  listed.sort(ORDERS[byId("sort").value]);
  byId("count").textContent = (words.length ? `${number(listed.length)} of ` : "") + counted(report.kernels.length, "kernel");
  byId("rows").style.height = `${listed.length * ROW_HEIGHT}px`;
  byId("list").scrollTop = 0;
  choose(listed[0]);
}

function moveByArrow(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const index = listed.indexOf(chosen) + step;
  if (!listed[index]) return;
  event.preventDefault();
  const list = byId("list");
  list.scrollTop = Math.max(Math.min(list.scrollTop, index * ROW_HEIGHT), (index + 1) * ROW_HEIGHT - list.clientHeight);
  choose(listed[index]);
}

byId("search").oninput = byId("sort").onchange = refresh;
byId("search").onkeydown = byId("list").onkeydown = moveByArrow;
byId("list").onscroll = window.onresize = drawRows;
showProgram();
refresh();
