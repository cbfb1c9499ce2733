// The run's page: its figures, the timeline, and where the time went.

const makespan = summary.makespan_s;
const timeColours = { running: "#3b73d1", queued: "#8fb3ec", rest: "#aab2c0" };
const idleCauses = [
  ["waiting for predecessors", "#ed8c24"], ["waiting for data", "#c9503c"], ["waiting for the scheduler", "#9466cc"],
  ["runtime overhead", "#b8a82e"], ["no task left", timeColours.rest],
];

/** Rows are [label, parts, text]; a part is [name, seconds, colour]. */
const stackedBars = (rows, whole) =>
  html("div", { class: "bars" }, rows.map(([label, parts, text]) => [
    html("span", {}, label),
    html("div", { class: "bar", ...hovering(() => facts(label, parts.map(([name, value]) => [name, `${seconds(value)} (${percent(value, whole)})`]))) },
      parts.map(([, value, colour]) => html("i", { style: `width: ${whole > 0 ? (100 * value) / whole : 0}%; background: ${colour}` }))),
    html("span", {}, text),
  ]));

function runTiles() {
  const { repeats, real_span_s: real, flop_per_s: speed, lower_bound_s: bound } = summary;
  const devices = summary.workers.filter((worker) => worker.kind !== "CPU");
  const cores = summary.workers.filter((worker) => worker.kind === "CPU");
  const use = (workers) => percent(sum(workers.map((worker) => worker.use)), workers.length);
  return html("div", { class: "tiles" },
    tile("Makespan", seconds(makespan), repeats ? `90% within ${seconds(repeats.p5_s)} to ${seconds(repeats.p95_s)}` : `${count(summary.tasks)} tasks`),
    real > 0 && tile("Real span", seconds(real), `simulated ${signedPercent(makespan / real - 1)}`),
    tile("Lower bound", seconds(bound), bound > 0 && `the run is ${percent(makespan / bound - 1)} longer`),
    speed && tile("Speed", withUnit(speed, 1000, ["Flop/s", "kFlop/s", "MFlop/s", "GFlop/s", "TFlop/s", "PFlop/s"], 3)),
    devices.length > 0 ? tile("GPUs busy", use(devices), cores.length > 0 && `cores ${use(cores)}`) : tile("Cores busy", use(cores)),
    tile("Data moved", bytes(summary.bytes_moved), `${count(summary.transfers)} copies`));
}

function idleCard() {
  const causes = [["running", timeColours.running], ...idleCauses];
  const groups = new Map();
  for (const kind of new Set(summary.workers.map((worker) => worker.kind))) {
    const members = summary.workers.flatMap((worker, index) => (worker.kind === kind ? [[worker.name, [worker.busy_s, ...data.idle[index]]]] : []));
    if (members.length <= 8) members.forEach(([name, times]) => groups.set(name, times));
    else groups.set(`${members.length} × ${kind}, mean`, causes.map((_, cause) => sum(members.map(([, times]) => times[cause])) / members.length));
  }
  const rows = [...groups].map(([name, times]) =>
    [name, causes.map(([cause, colour], index) => [cause, times[index], colour]), `${percent(times[0], makespan)} busy`]);
  return card("idle", "Idle time by cause", "Each gap is put down to what held up the worker's next task.",
    stackedBars(rows, makespan), legend(causes));
}

function boundsCard() {
  const path = data.critical;
  const parts = [
    ["dependent tasks", path.running, timeColours.running], ["tasks ahead on the worker", path.queued, timeColours.queued],
    ...idleCauses.map(([name, colour], cause) => [name, path.waits[cause], colour]),
  ].filter(([, value]) => value > 0);
  const bound = (name, value) => [name, [["bound", value, timeColours.rest]], seconds(value)];
  return card("bounds", "Critical path and lower bounds",
    `The path is ${count(path.tasks.length)} tasks, each holding up the next. No schedule beats either bound.`,
    stackedBars([
      ["critical path of this run", parts, seconds(makespan)],
      bound("bound: work spread perfectly", summary.area_bound_s),
      bound("bound: longest chain at its fastest", summary.critical_path_bound_s),
    ], makespan),
    legend(parts.map(([name, value, colour]) => [`${name} ${percent(value, makespan)}`, colour])));
}

function explainCard(id, title, improvements) {
  const rows = improvements.slice(0, 10).map(({ label, gain }) =>
    [label, [["saves", Math.max(0, gain) * makespan, "var(--good)"]], percent(gain)]);
  return card(id, title, `The time saved when simulated again. Changing the bandwidths by 1% moves this run by ${percent(summary.explain.noise)}.`,
    stackedBars(rows, makespan));
}

function kernelsCard() {
  const busy = sum(kernelUse.map((kernel) => kernel.busy));
  return card("kernels", "Kernels", "On all workers, longest first.", table(["kernel", "tasks", "mean", "total", "share"],
    kernelUse.slice(0, 100).map((kernel) => [[swatch(kernelColours[kernel.index]), kernel.name], count(kernel.tasks),
      seconds(kernel.busy / kernel.tasks), seconds(kernel.busy), percent(kernel.busy, busy)])));
}

const trafficCard = () =>
  card("traffic", "Copies between memories", "Most bytes first.", table(["from and to", "copies", "moved", "busy"],
    [...summary.paths].sort((a, b) => b.bytes - a.bytes).slice(0, 100).map((path) =>
      [`${path.src} to ${path.dst}`, count(path.transfers), bytes(path.bytes), percent(path.busy_s, makespan)])));

function gateCard({ passed, change, makespan_s: before, file, changes }) {
  return card("gate", passed ? "The gate passed" : html("span", { class: "alert" }, "The gate failed"),
    `${seconds(makespan)} against ${seconds(before)} in ${file}${change === null ? "" : `: ${signedPercent(change)}`}.`,
    changes.map((line) => html("p", {}, line)));
}

const gantt = new Gantt();
showPage("replay", summary.workload,
  [`on ${summary.platform}`, `scheduler ${summary.scheduler}`, ...summary.settings, ...("seed" in summary ? [`seed ${summary.seed}`] : [])].join(" · "),
  runTiles(),
  summary.baseline && gateCard(summary.baseline),
  gantt.card(),
  columns(idleCard(), boundsCard()),
  summary.explain && columns(
    explainCard("explain", "What would shorten the run", summary.explain.resources),
    explainCard("upgrades", "What a better machine would give", summary.explain.upgrades)),
  columns(kernelsCard(), summary.paths.length > 0 && trafficCard()),
  data.warnings.length > 0 && card("warnings", "Warnings", "", data.warnings.map((warning) => html("p", {}, warning))));
gantt.timeline.start();
