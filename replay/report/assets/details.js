// The run's spans: their colours, their facts, and the box that shows the one picked.

const { summary, spans, names, labels, tracks, lanes } = data;
const isProgram = summary.scheduler === "";
const onCriticalPath = new Set(data.critical.spans);
const nameOf = (span) => names[spans.name[span]];
const labelOf = (span) => labels[spans.label[span]];
const laneOf = new Int32Array(spans.start.length).fill(-1);
lanes.forEach((lane, index) => lane.items.forEach((span) => (laneOf[span] = index)));
const trackOf = (span) => tracks[lanes[laneOf[span]]?.track];

const knownColours = [
  [/^\w*gemm$/, "#3b73d1"], [/^\w*trsm$/, "#ed8c24"], [/^\w*syrk$/, "#299e78"], [/^\w*(potrf|getrf)$/, "#9466cc"],
  [/^fetch$|Pageable/, "#c9503c"], [/^prefetch$|^Memcpy HtoD/, "#5d8aa8"], [/^write-back$|^Memcpy DtoH/, "#8b7bb8"],
  [/^explicit copy$|^Memcpy/, "#299e78"], [/Synchronize/, "#aab2c0"],
];

/** It depends on the name alone, so a kernel keeps its colour from report to report. */
function colourOfLabel(label) {
  const known = knownColours.find(([pattern]) => pattern.test(label));
  if (known) return known[1];
  let hash = 2166136261;
  for (const letter of label) hash = Math.imul(hash ^ letter.codePointAt(0), 16777619) >>> 0;
  return `hsl(${(hash * 137.508) % 360} 55% ${38 + 7 * ((hash >>> 16) % 3)}%)`;
}
const labelColours = labels.map(colourOfLabel);

/** Such as ["reads", "A, B (2 MiB)"], for each way in which the span uses data. */
function dataFacts(span) {
  const byMode = new Map();
  for (let at = 0, uses = spans.uses[span]; at < uses.length; at += 2) {
    if (!byMode.has(uses[at])) byMode.set(uses[at], []);
    byMode.get(uses[at]).push(uses[at + 1]);
  }
  const sizes = (dataFacts.sizes ??= new Map(spans.dataBytes));
  return [...byMode].map(([mode, ids]) => {
    const listed = ids.slice(0, 4).map((id) => names[id]).join(", ") + (ids.length > 4 ? ", …" : "");
    return [labels[mode], `${listed} (${bytes(sum(ids.map((id) => sizes.get(id))))})`];
  });
}

function spanFacts(span) {
  const [ready, start, end, size] = [spans.ready[span], spans.start[span], spans.end[span], spans.bytes[span]];
  const track = trackOf(span);
  const what = { path: "copy", thread: "call", recorded: "recorded" }[track?.kind] ?? "kernel";
  return facts(nameOf(span) || "(a wait)", [
    [what, shortened(labelOf(span), 300)],
    ["on", track?.name ?? "no worker: a copy or a synchronisation"],
    ["size", size > 0 && bytes(size)],
    ["duration", seconds(end - start) + (size > 0 && end > start ? ` (${rate(size / (end - start))})` : "")],
    ["ran", `${seconds(start, 7)} to ${seconds(end, 7)}`],
    ["ready for", start > ready && `${seconds(start - ready)} before it started`],
    ...dataFacts(span),
    ["critical path", onCriticalPath.has(span) && "yes"],
  ]);
}

const successorsOf = (span) => spans.after.flatMap((others, other) => (others.includes(span) ? [other] : []));

/** A button for each span, a few hundred at a time. */
function spanLinks(title, others, goTo) {
  const batch = 300;
  const list = html("div", { class: "links" });
  const addFrom = (first) => {
    const more = html("button", { click: () => (more.remove(), addFrom(first + batch)) }, "more…");
    filled(list, {}, [
      others.slice(first, first + batch).map((other) => html("button", { click: () => goTo(other) }, nameOf(other) || "(a wait)")),
      first + batch < others.length && more,
    ]);
  };
  addFrom(0);
  return html("div", {}, html("h3", {}, `${title}: ${count(others.length)}`), list);
}

/** The spans whose name or kernel holds the text; exact names come first. */
function findSpans(text) {
  const wanted = text.trim().toLowerCase();
  const likeness = (name) => (name.toLowerCase() === wanted ? 2 : Number(name.toLowerCase().includes(wanted)));
  const [ofName, ofLabel] = [names.map(likeness), labels.map(likeness)];
  const score = (span) => Math.max(2 * ofName[spans.name[span]] - 1, ofLabel[spans.label[span]]);
  return [...spans.start.keys()].filter((span) => laneOf[span] >= 0 && score(span) > 0).sort((a, b) => score(b) - score(a));
}
