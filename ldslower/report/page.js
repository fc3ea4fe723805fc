"use strict";
// Names come from the user's module. They reach the page only as text nodes and titles, never as markup.

const { report, labels, words, notes, figures } = JSON.parse(document.getElementById("data").textContent);
const LABELS = new Map(labels);
report.kernels.forEach((kernel, index) => {
  kernel.words = words[index];
  kernel.variables.forEach((variable, at) => (variable.label = kernel.words.variables[at]));
});
const NAME_HEIGHT = 18;
const LETTER_WIDTH = 8;
// All rows of the list have one height, with room for the longest name on up to three lines.
const longestName = report.kernels.reduce((most, { demangled }) => Math.max(most, (LABELS.get(demangled) ?? demangled).length), 1);
const lettersInRow = (document.getElementById("list").clientWidth - 40) / LETTER_WIDTH;
const NAME_LINES = Math.max(1, Math.min(Math.ceil(longestName / lettersInRow), 3));
const ROW_HEIGHT = 38 + NAME_LINES * NAME_HEIGHT;
const PLOT_HEIGHT = 320;
const MOST_PHASE_LABELS = 12;
const LINE_HEIGHT = 13;
const BANK_BYTES = 4;
const BANK_HEIGHT = 8;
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
const waves = (kernel) => kernel.attained?.occupancy ?? Number.MAX_SAFE_INTEGER;
const occupancyOf = (kernel) => (kernel.attained ? `${kernel.words.isUpperBound ? "\u2264 " : ""}${waves(kernel)}` : "?");
const slowdown = ({ banks }) => (banks?.ideal_cycles ? banks.cycles / banks.ideal_cycles : 0);
const times = (kernel) => `${slowdown(kernel).toFixed(1)}\u00d7`;
const placeOf = (source) => source && `${source.file}:${source.line}`;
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

function fullName({ name, demangled, label }) {
  const build = () => element("div", "", [...new Set([demangled, name])].map((one) => element("p", "name", one)));
  return (label ?? short(demangled)) !== name && folded("Full name", build);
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
      last.label += `, ${variable.label}`;
    } else {
      const phases = variable.phases?.length ? variable.phases : everyPhase;
      blocks.push({ variable, row, start: variable.address, end, phases, label: variable.label, lane: 0, lanes: 1 });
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
  const title = `${block.label}\nbytes ${number(start)} to ${number(end)}, ${variable.addressing}`;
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
  const built = (kernel.llc_output?.lds || kernel.size) + (kernel.dynamic_size ?? 0);
  if (step) marks.push({ at: built - step.bytes_to_free, kind: "good", label: `occupancy ${step.occupancy}` });
  if (kernel.dynamic_size !== null) marks.push({ at: kernel.budget + kernel.dynamic_size, kind: "", label: "budget" });
  // A distant line would squeeze the frame itself.
  return marks.filter((mark) => mark.at <= 2 * total(kernel));
}

function drawFrame(kernel) {
  const blocks = blocksOf(kernel);
  const marks = marksOf(kernel);
  const end = kernel.size + (kernel.dynamic_size ?? Math.max(kernel.size / 6, 1));
  const height = Math.max(end, ...marks.map((mark) => mark.at));
  // The plot never scrolls, since that would hide the labels on its right. Of many phases only some are numbered.
  const plot = element("div", "plot");
  const isTraced = kernel.variables.some((variable) => variable.phases);
  const step = Math.ceil(kernel.phases / MOST_PHASE_LABELS);
  for (let phase = 0; phase < kernel.phases; phase += step) {
    const count = Math.min(step, kernel.phases - phase);
    const numbers = count > 1 ? `${phase}\u2013${phase + count - 1}` : String(phase);
    const label = !isTraced ? "whole kernel" : kernel.phases > 10 ? numbers : `phase ${phase}`;
    plot.append(styled(element("div", "phase", label), { left: percent(phase, kernel.phases), width: percent(count, kernel.phases) }));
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

// The worst access: a row for each bank, and a column for each lane.

// The distinct words that each phase wants from each bank.
function depthsOf(worst) {
  const wanted = new Map();
  for (const { phase, offset, banks } of worst.lanes) {
    banks.forEach((bank, word) => {
      const key = `${phase} ${bank}`;
      wanted.set(key, (wanted.get(key) ?? new Set()).add(Math.floor(offset / BANK_BYTES) + word));
    });
  }
  return (phase, bank) => wanted.get(`${phase} ${bank}`).size;
}

function drawBanks(worst) {
  const depth = depthsOf(worst);
  const columns = worst.lanes.some(({ lane }) => lane >= 32) ? 64 : 32;
  const grid = styled(element("div", "lanes"), {
    height: `${worst.bank_count * BANK_HEIGHT}px`,
    backgroundSize: `${percent(8, columns)} ${8 * BANK_HEIGHT}px`,
  });
  const column = (lane) => ({ left: percent(lane, columns), width: percent(1, columns) });
  for (const { lane, phase, offset, banks } of worst.lanes) {
    const colour = `var(--phase-${phase})`;
    grid.append(styled(element("div", "served"), { ...column(lane), background: colour }, `Lane ${lane} is served with the other lanes of this colour`));
    for (const bank of banks) {
      const ways = depth(phase, bank);
      const title = `Lane ${lane}, offset ${offset}: bank ${bank}, which has ${counted(ways, "word")} to serve for this colour`;
      const place = { ...column(lane), top: `${bank * BANK_HEIGHT}px`, height: `${BANK_HEIGHT}px`, color: colour };
      grid.append(styled(element("div", ways > 1 ? "word clash" : "word"), place, title));
    }
  }
  for (let lane = 0; lane < columns; lane += 8) {
    grid.append(styled(element("div", "lane", lane ? String(lane) : "lane 0"), { left: percent(lane, columns) }));
  }
  for (let bank = 0; bank < worst.bank_count; bank += 8) {
    grid.append(styled(element("div", "tick", `bank ${bank}`), { top: `${(bank + 0.5) * BANK_HEIGHT}px` }));
  }
  const key = `Wave ${worst.wave}. Lanes of one colour are served together. A filled cell shares its bank with another word of that colour, and must take turns with it.`;
  return [element("div", "banks", grid), element("p", "faint", key)];
}

function banksOf(kernel) {
  if (!kernel.words.banks) return null;
  const { worst } = kernel.banks;
  return [element("h3", "", "Bank conflicts"), element("p", "", kernel.words.banks), ...(worst ? drawBanks(worst) : [])];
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
    figure("Occupancy", occupancyOf(kernel)),
    kernel.attained && figure("Limited by", kernel.words.limits || "the processor"),
    next,
    figure("Bytes of LDS", number(kernel.size) + added),
    kernel.dynamic_size !== null && figure("Budget", number(kernel.budget)),
    figure("Limit", number(kernel.limit)),
    slowdown(kernel) && figure("Bank cycles / ideal", times(kernel)));
}

function comparisonOf(kernel) {
  const { compiler } = report.modules.find((module) => module.name === kernel.module);
  const sides = [[compiler === "llc" ? "With ldslower" : "As compiled", kernel.llc_output]];
  if (report.is_compared || kernel.llc_input) sides.unshift(["llc alone", kernel.llc_input]);
  if (!sides.some(([, found]) => found)) return null;
  const cell = (found, key, better) => {
    const [before, value] = [kernel.llc_input?.[key] ?? null, found?.[key] ?? null];
    const gain = before === null || value === null ? 0 : (value - before) * better;
    return element("span", gain > 0 ? "good" : gain < 0 ? "bad" : "", value === null ? "?" : number(value));
  };
  const measures = Object.entries(figures);
  const rows = sides.map(([side, found]) => [side, ...measures.map(([key, [, better]]) => cell(found, key, better))]);
  return table("compiled", [`${compiler}'s figures`, ...measures.map(([, [heading]]) => heading)], rows);
}

function errorsOf(module) {
  return [["input", module.llc_input_error], ["output", module.llc_output_error]]
    .filter(([, error]) => error)
    .map(([side, error]) => element("pre", "bad name", `llc cannot compile the ${side}: ${error}`));
}

function variablesOf(kernel) {
  const byName = new Map(kernel.variables.map((variable) => [variable.name, variable.label]));
  const names = (others) => joined(others.map((name) => element("span", "name", byName.get(name) ?? name)), ", ");
  const apart = ({ others, reason }) => others.length > MOST_LISTED
    ? folded(`Not overlaid with ${others.length} others: ${reason}`, () => element("div", "", names(others)))
    : element("div", "faint", "Not overlaid", others.length && " with ", names(others), `: ${reason}`);
  return table("variables", ["Address", "Size", "Addressing", "Variable, and its call path", "Sharing"], kernel.variables.map((variable) => [
    variable.addressing === "barrier" ? `0x${variable.address.toString(16)}` : number(variable.address),
    (variable.stride ? `${kernel.work_items} \u00d7 ` : "") + number(variable.size),
    styled(element("span", "tag", variable.addressing), { background: `var(--${variable.addressing})` }, ADDRESSING[variable.addressing]),
    [
      element("b", "name", variable.label),
      variable.source && element("div", "faint", placeOf(variable.source)),
      fullName(variable),
      variable.path.length > 1 && element("div", "faint", joined(variable.path.map(symbol), " \u2192 ")),
    ],
    [
      variable.shares_with.length && element("div", "good", "Shares bytes with ", names(variable.shares_with)),
      ...variable.kept_apart.map(apart),
    ],
  ]));
}

function decisionsOf(decisions, verb) {
  return table("decisions", ["What", "In", verb, "How, or why not"], decisions.map((decision) => [
    [symbol(decision.source?.name ?? decision.subject), decision.source && element("div", "faint", placeOf(decision.source))],
    symbol(decision.function),
    decision.done ? "yes" : "no",
    decision.reason,
  ]));
}

function showKernel(kernel) {
  if (!kernel) return byId("kernel").replaceChildren(report.kernels.length ? "No kernel matches." : "There are no kernels.");
  const facts = [placeOf(kernel.source), kernel.module, kernel.processor].filter(Boolean);
  if (kernel.added_barriers) facts.push(`${counted(kernel.added_barriers, "barrier")} added`);
  if (!kernel.is_exact) facts.push("llc may add to the frame");
  const noFrame = kernel.dynamic_size === null ? "All of its LDS is added by the launch." : "It uses no LDS.";
  byId("kernel").replaceChildren(element("div", "",
    element("h2", "", short(kernel.demangled)),
    element("p", "faint", facts.join(" \u00b7 ")),
    fullName(kernel),
    figuresOf(kernel),
    element("p", "", kernel.words.occupancy),
    comparisonOf(kernel),
    element("p", "", kernel.words.layout),
    errorsOf(report.modules.find((module) => module.name === kernel.module)),
    total(kernel) ? [element("h3", "", "Addresses against barrier phases"), drawFrame(kernel)] : element("h3", "", noFrame),
    kernel.words.races.length && [element("h3", "", "Races and other faults"), ...kernel.words.races.map((text) => element("p", "", text))],
    banksOf(kernel),
    kernel.variables.length && [element("h3", "", "Variables"), variablesOf(kernel)],
    kernel.allocas.length && [element("h3", "", "Allocas"), decisionsOf(kernel.allocas, "Promoted")]));
}

function showProgram() {
  for (const module of report.modules.filter((one) => one.distribution.length)) {
    const title = `Copies, scatters and gathers in ${module.name} (${number(module.distribution.length)})`;
    byId("program").append(folded(title, () => decisionsOf(module.distribution, "Distributed")));
  }
  const list = () => element("ul", "", notes.map((note) => element("li", "name", note)));
  if (notes.length) byId("program").append(folded(counted(notes.length, "note"), list));
}

// The list of kernels. Only the rows in view exist.

const toFree = (kernel) => kernel.next_step?.bytes_to_free ?? Number.MAX_SAFE_INTEGER;
const collator = new Intl.Collator("en", { numeric: true });
const ORDERS = {
  occupancy: (a, b) => waves(a) / a.words.mostWaves - waves(b) / b.words.mostWaves || total(b) - total(a),
  size: (a, b) => total(b) - total(a),
  step: (a, b) => toFree(a) - toFree(b),
  banks: (a, b) => slowdown(b) - slowdown(a),
  name: (a, b) => collator.compare(short(a.demangled), short(b.demangled)),
  module: () => 0,
};
// The order by occupancy goes by the share of what a processor holds, which the list must then show.
const ARE_MIXED = new Set(words.map((one) => one.mostWaves)).size > 1;
const searchTexts = new Map();
let listed = [];
let chosen;

function searchText(kernel) {
  if (!searchTexts.has(kernel)) {
    const names = kernel.variables.flatMap((variable) => [variable.name, variable.demangled, variable.label, ...variable.path]);
    searchTexts.set(kernel, [...new Set([kernel.name, kernel.demangled, kernel.module, ...names])].join("\n").toLowerCase());
  }
  return searchTexts.get(kernel);
}

function rowOf(kernel, index) {
  const most = ARE_MIXED && kernel.attained ? ` of ${kernel.words.mostWaves}` : "";
  const standing = kernel.over_limit ? `${number(kernel.over_limit)} over the limit` : `occupancy ${occupancyOf(kernel)}${most}`;
  const size = kernel.dynamic_size === null ? `${number(kernel.size)} + ? bytes` : counted(total(kernel), "byte");
  const facts = [size, standing, slowdown(kernel) >= 1.05 && `banks ${times(kernel)}`, kernel.races?.verdict === "found" && "has a race"];
  const filled = percent(Math.min(total(kernel), kernel.limit), kernel.limit || 1);
  const row = element("div", "row",
    styled(element("div", "name", short(kernel.demangled)), { height: `${NAME_LINES * NAME_HEIGHT}px` }),
    element("div", kernel.over_limit ? "bad" : "faint", facts.filter(Boolean).join(" \u00b7 ")),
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
  const terms = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  listed = report.kernels.filter((kernel) => terms.every((term) => searchText(kernel).includes(term)));
  listed.sort(ORDERS[byId("sort").value]);
  byId("count").textContent = (terms.length ? `${number(listed.length)} of ` : "") + counted(report.kernels.length, "kernel");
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
