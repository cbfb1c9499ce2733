// The run's timeline: tasks, copies, link use and memory, with a task's details.

const { summary, tasks, copies } = data;
const causeColours = ["#c9503c", "#5d8aa8", "#8b7bb8", "#299e78"];
const accessModes = ["reads", "writes", "updates", "commutes", "reduces", "scratch"];

/** The kernels that ran, longest first; colours go in that order. */
const kernelUse = (() => {
  const kernels = data.kernels.map((name, index) => ({ index, name: name || "(no kernel)", tasks: 0, busy: 0 }));
  tasks.kernel.forEach((kernel, task) => {
    if (tasks.worker[task] < 0) return;
    kernels[kernel].tasks += 1;
    kernels[kernel].busy += tasks.end[task] - tasks.start[task];
  });
  return kernels.filter((kernel) => kernel.tasks > 0).sort((a, b) => b.busy - a.busy);
})();
const kernelColours = [];
kernelUse.forEach((kernel, rank) => (kernelColours[kernel.index] = colourOf(rank)));

const onCriticalPath = new Set(data.critical.tasks);

function taskFacts(task) {
  const used = accessModes.map((name, mode) => {
    const ids = tasks.accesses[task].filter((access) => access % 8 === mode).map((access) => Math.floor(access / 8));
    const names = ids.slice(0, 4).map((id) => data.dataNames[id]).join(", ") + (ids.length > 4 ? ", …" : "");
    return [name, ids.length > 0 && `${names} (${bytes(sum(ids.map((id) => data.dataBytes[id])))})`];
  });
  return facts(tasks.name[task], [
    ["kernel", data.kernels[tasks.kernel[task]]],
    ["worker", summary.workers[tasks.worker[task]]?.name ?? "none: a copy or a synchronisation"],
    ["duration", seconds(tasks.end[task] - tasks.start[task])],
    ["ran", `${seconds(tasks.start[task], 7)} to ${seconds(tasks.end[task], 7)}`],
    ["ready for", tasks.start[task] > tasks.ready[task] && `${seconds(tasks.start[task] - tasks.ready[task])} before it started`],
    ...used,
    ["critical path", onCriticalPath.has(task) && "yes"],
  ]);
}

class Gantt {
  constructor() {
    this.timeline = new Timeline(summary.makespan_s, (task) => this.select(task));
    this.details = html("div", { id: "details", hidden: "" });
    this.marksPath = false;
    this.matches = null;
    this.rows = [{ name: "critical path", items: data.critical.tasks, weight: 1.4, filled: 0.6 }].concat(
      summary.workers.map(({ name, kind }, worker) => ({ name, items: data.workerTasks[worker], weight: kind === "CPU" ? 1 : 1.6 })));
    this.busyRows = this.rows.filter((row, index) => index === 0 || row.items.length > 0);
    this.copyBars = {
      ...copies,
      size: (copy) => data.dataBytes[copies.data[copy]],
      colour: (copy) => causeColours[copies.cause[copy]],
      text: (copy) => data.dataNames[copies.data[copy]],
      describe: (copy, row) => ({ tooltip: () => this.copyFacts(copy, row) }),
    };
  }

  copyFacts(copy, row) {
    const duration = copies.end[copy] - copies.start[copy];
    const size = this.copyBars.size(copy);
    return facts(this.copyBars.text(copy), [
      [data.causes[copies.cause[copy]], row.name],
      ["size", bytes(size)],
      ["duration", seconds(duration) + (duration > 0 ? ` (${rate(size / duration)})` : "")],
      ["ran", `${seconds(copies.start[copy], 7)} to ${seconds(copies.end[copy], 7)}`],
    ]);
  }

  taskColour(task) {
    const dimmed = (this.matches && !this.matches.has(task)) || (this.marksPath && !onCriticalPath.has(task));
    if (dimmed) return this.timeline.colours.line;
    return tasks.worker[task] < 0 ? causeColours[3] : kernelColours[tasks.kernel[task]];
  }

  /** Lines from the end of each first task to the start of its second. */
  drawEdges(context, edges, colour) {
    const middle = (task) => this.rows[tasks.worker[task] + 1].y + this.rows[tasks.worker[task] + 1].height / 2;
    context.beginPath();
    for (const [before, after] of edges) {
      if (tasks.start[after] < this.timeline.from || tasks.end[before] > this.timeline.to) continue;
      context.moveTo(this.timeline.x(tasks.end[before]), middle(before));
      context.lineTo(this.timeline.x(tasks.start[after]), middle(after));
    }
    context.strokeStyle = colour;
    context.stroke();
  }

  drawOverlay(context, timeline) {
    const bottom = this.busyRows.at(-1).y + this.busyRows.at(-1).height;
    context.beginPath();
    context.rect(timeline.left, 0, timeline.plotWidth, bottom + 2);
    context.clip();
    context.fillStyle = timeline.colours.text;
    for (let y = 0; y < bottom; y += 7) context.fillRect(Math.round(timeline.x(summary.lower_bound_s)), y, 1, 4);
    const path = data.critical.tasks;
    if (this.marksPath) this.drawEdges(context, path.slice(1).map((task, index) => [path[index], task]), timeline.colours.alert);
    if (this.selected === undefined) return;
    this.drawEdges(context, this.edges, timeline.colours.text);
    const row = this.rows[tasks.worker[this.selected] + 1];
    const x = timeline.x(tasks.start[this.selected]);
    context.lineWidth = 2;
    context.strokeRect(x, row.y, timeline.x(tasks.end[this.selected]) - x, row.height);
  }

  select(task) {
    this.selected = task;
    this.details.hidden = task === undefined;
    this.timeline.redraw();
    if (task === undefined) return;
    const before = tasks.after[task];
    const next = tasks.after.flatMap((others, other) => (others.includes(task) ? [other] : []));
    const drawn = (others) => others.filter((other) => tasks.worker[other] >= 0 || onCriticalPath.has(other)).slice(0, 200);
    this.edges = [...drawn(before).map((other) => [other, task]), ...drawn(next).map((other) => [task, other])];
    const links = (title, others) =>
      html("div", {}, html("h3", {}, `${title} ${count(others.length)}`),
        others.slice(0, 12).map((other) => html("button", { click: () => this.goTo(other) }, tasks.name[other])));
    this.details.replaceChildren(taskFacts(task), links("Predecessors:", before), links("Successors:", next));
  }

  goTo(task) {
    const { from, to, span } = this.timeline;
    const length = Math.min(to - from, (tasks.end[task] - tasks.start[task]) * 40 || span);
    this.timeline.show((tasks.start[task] + tasks.end[task] - length) / 2, length);
    this.select(task);
  }

  search(text) {
    const has = (name) => name.toLowerCase().includes(text.toLowerCase());
    const kernels = data.kernels.map(has);
    this.matches = text ? new Set(tasks.name.flatMap((name, task) => (kernels[tasks.kernel[task]] || has(name) ? [task] : []))) : null;
    this.timeline.redraw();
  }

  toolbar() {
    const button = (id, text, click) => html("button", { id, click }, text);
    return html("div", { class: "toolbar" },
      html("h2", {}, "Timeline"),
      html("p", { class: "note" }, "Wheel to zoom, drag to pan, click a task."),
      html("input", {
        id: "search", type: "search", placeholder: "Find a task or kernel", "aria-label": "Find a task or kernel",
        input: (event) => this.search(event.target.value),
        keydown: (event) => event.key === "Enter" && this.matches?.size && this.goTo(this.matches.values().next().value),
      }),
      button("mark-path", "Critical path", (event) => {
        event.target.setAttribute("aria-pressed", (this.marksPath = !this.marksPath));
        this.timeline.redraw();
      }),
      button("zoom-in", "+", () => this.timeline.zoom(0.5)),
      button("zoom-out", "−", () => this.timeline.zoom(2)),
      button("zoom-reset", "Whole run", () => this.timeline.show(0, this.timeline.span)));
  }

  taskPanel() {
    return barPanel("tasks", this.busyRows, {
      ...tasks,
      colour: (task) => this.taskColour(task),
      text: (task) => tasks.name[task],
      describe: (task) => ({ task, tooltip: () => taskFacts(task) }),
    }, 360, (context, timeline) => this.drawOverlay(context, timeline));
  }

  linkRows() {
    const load = (link) => link.bytes / link.bandwidth_Bps;
    return summary.links.map((link, index) => ({ ...link, lanes: data.linkLanes[index].map((lane) => data.lanes[lane]) }))
      .sort((a, b) => load(b) - load(a)).slice(0, 6)
      .map((link) => ({
        name: link.name,
        top: link.bandwidth_Bps,
        note: `0 to ${rate(link.bandwidth_Bps)}`,
        sample: (timeline) => sampleRates(timeline, link.lanes, this.copyBars),
        describe: (value) => [["rate", rate(value)], ["of capacity", percent(value, link.bandwidth_Bps)]],
      }));
  }

  memoryRows() {
    return summary.nodes.map((node, index) => {
      const nearlyFull = node.capacity_bytes > 0 && node.peak_bytes > node.capacity_bytes / 2;
      const top = nearlyFull ? Math.max(node.capacity_bytes, node.peak_bytes) : node.peak_bytes;
      return {
        name: node.name,
        top,
        note: `0 to ${top === node.capacity_bytes ? "all " : ""}${bytes(top)}`,
        sample: (timeline) => sampleLevels(timeline, data.memory[index].time, data.memory[index].bytes),
        describe: (value) => [["in use", bytes(value)], ["capacity", node.capacity_bytes > 0 && bytes(node.capacity_bytes)]],
      };
    }).filter((row) => row.top > 0);
  }

  card() {
    const section = (title, entries, panel) =>
      [html("div", { class: "heading" }, html("h3", {}, title), legend(entries)), this.timeline.add(panel)];
    const causes = [...new Set(copies.cause)].sort().map((cause) => [data.causes[cause], causeColours[cause]]);
    const unused = this.rows.length - this.busyRows.length;
    const [links, nodes] = [this.linkRows(), this.memoryRows()];
    return html("section", { class: "card", id: "timeline" },
      this.toolbar(),
      this.timeline.add(axisPanel(summary.lower_bound_s)),
      section(unused > 0 ? `Workers (${count(unused)} more ran nothing)` : "Workers",
        kernelUse.slice(0, palette.length).map(({ name, index }) => [name, kernelColours[index]]), this.taskPanel()),
      data.lanes.length > 0 && section("Copies", causes, barPanel("copies", data.lanes, this.copyBars, 260)),
      links.length > 0 &&
        section(links.length < summary.links.length ? "Use of the busiest links" : "Link use", [], levelPanel("links", links, "#5d8aa8")),
      nodes.length > 0 && section("Memory", [], levelPanel("memory", nodes, "#6dbb9f")),
      this.details);
  }
}
