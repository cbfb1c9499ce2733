// The machine as a tree: each RAM node, the shared links below it, then its GPUs.

const machinePitch = 190;
const machineLevel = 92;
const pathsByEnds = new Map(data.paths.map((path) => [`${path.src} ${path.dst}`, path]));
const pathBetween = (src, dst) => pathsByEnds.get(`${src} ${dst}`);
const gpus = data.nodes.filter((node) => node.kind !== "RAM" && !node.same_as);
const pathsOver = data.links.map(() => []);
for (const path of data.paths) for (const link of new Set(path.links)) pathsOver[link].push(path);

/** Tree nodes are {node or link, children}. A link that more GPUs share stands nearer the root. */
function machineTrees() {
  const uploadLinks = (gpu) => [...new Set(pathBetween(gpu.near, gpu.name)?.links)];
  const sharers = new Map();
  for (const link of gpus.flatMap(uploadLinks))
    sharers.set(link, (sharers.get(link) ?? 0) + 1);
  return data.nodes.filter((node) => node.kind === "RAM").map((ram) => {
    const root = {node : ram, children : []};
    for (const gpu of gpus.filter((node) => node.near === ram.name)) {
      const shared =
          uploadLinks(gpu).filter((link) => sharers.get(link) > 1 || pathsOver[link].length > 1);
      let parent = root;
      for (const link of shared.sort((a, b) => sharers.get(b) - sharers.get(a))) {
        if (!parent.children.some((child) => child.link === link))
          parent.children.push({link, children : []});
        parent = parent.children.find((child) => child.link === link);
      }
      parent.children.push({node : gpu, children : []});
    }
    return root;
  });
}

/** Sets x and y throughout, and returns all the tree nodes. */
function placeTrees(trees) {
  const depth = (tree) => 1 + Math.max(-1, ...tree.children.map(depth));
  const gpuY = 40 + largest(trees.map(depth)) * machineLevel + 26;
  const placed = [];
  let leaves = 0;
  const place = (tree, level) => {
    tree.children.forEach((child) => place(child, level + 1));
    tree.x =
        tree.children.length > 0 ? (tree.children[0].x + tree.children.at(-1).x) / 2 : (leaves++ + 0.5) * machinePitch;
    tree.y = tree.node && tree.node.kind !== "RAM" ? gpuY : 40 + level * machineLevel;
    placed.push(tree);
  };
  trees.forEach((tree) => place(tree, 0));
  return placed;
}

const centred = (x, y, text, attributes = {}) => svg("text", {x, y, "text-anchor" : "middle", ...attributes}, text);
const pathFacts = (one, other) =>
    facts(`${one} and ${other}`,
          [ pathBetween(one, other), pathBetween(other, one) ].filter(Boolean).map(
              (path) => [`${path.src} to ${path.dst}`, `${rate(path.bandwidth)}, ${seconds(path.latency, 3)}`]));

function drawNode({node, x, y}) {
  const colour = colourOf(node.kind === "RAM" ? 0 : 2);
  const twin = data.nodes.find((other) => other.same_as === node.name);
  const memory = node.memory > 0 && bytes(node.memory) + (node.integrated ? " of RAM" : "");
  const size = [ node.cores > 0 && `${node.cores} cores`, memory ].filter(Boolean).join(" · ");
  const lines = [ node.model && shortened(node.model, 24), size ].filter(Boolean);
  const top = y + 4 - 8 * lines.length;
  return svg(
      "g",
      hovering(() => facts(node.name, [ [ "model", node.model ], [ "has", size ], [ "also seen as", twin?.name ] ])),
      svg("rect", {
        x : x - 86,
        y : y - 32,
        width : 172,
        height : 64,
        rx : 8,
        fill : `color-mix(in srgb, ${colour} 12%, var(--card))`,
        stroke : colour
      }),
      centred(x, top, node.name, {"font-weight" : 700}),
      lines.map((line, index) => centred(x, top + 16 * (index + 1), line, {class : "muted", "font-size" : 11})));
}

function drawSharedLink({link, x, y}) {
  const {name, bandwidth, origin} = data.links[link];
  return svg(
      "g", hovering(() => facts(name, [ [ "shared link", rate(bandwidth) ], [ "origin", origin ] ])),
      svg("rect",
          {x : x - 78, y : y - 20, width : 156, height : 40, rx : 20, fill : "var(--track)", stroke : "var(--muted)"}),
      centred(x, y - 3, shortened(name, 21), {"font-size" : 11}),
      centred(x, y + 12, rate(bandwidth), {class : "muted", "font-size" : 11}));
}

function drawWire(parent, child) {
  const wire = svg("path", {class : "wire", d : `M${parent.x},${parent.y}V${parent.y + 48}H${child.x}V${child.y}`});
  if (!child.node)
    return wire;
  const {near, name} = child.node;
  const label = (arrow, path, up) =>
      path && svg("text", {x : child.x + 6, y : child.y - up, "font-size" : 11}, `${arrow} ${rate(path.bandwidth)}`);
  return svg("g", hovering(() => pathFacts(near, name)), wire, label("↓", pathBetween(near, name), 54),
             label("↑", pathBetween(name, near), 40));
}

/** Arcs between the GPUs that copy to each other without RAM, thicker where faster. */
function drawPeers(placed) {
  const ends = placed.filter((tree) => tree.node && tree.node.kind !== "RAM");
  const pairs = ends.length > 16
                    ? []
                    : ends.flatMap((one, index) => ends.slice(index + 1).map(
                                       (other) => [one, other, pathBetween(one.node.name, other.node.name)]))
                          .filter(([, , path ]) => path);
  const fastest = largest(pairs.map(([, , path ]) => path.bandwidth));
  return pairs.map(([ one, other, path ]) => {
    const low = one.y + 44 + 2.6 * Math.sqrt(Math.abs(other.x - one.x));
    return svg("path", {
      d : `M${one.x},${one.y + 32}C${one.x},${low} ${other.x},${low} ${other.x},${other.y + 32}`,
      fill : "none",
      stroke : colourOf(2),
      opacity : 0.55,
      "stroke-width" : 0.8 + (2.7 * path.bandwidth) / fastest,
      ...hovering(() => pathFacts(one.node.name, other.node.name)),
    });
  });
}

/** The tree shows only the links that uploads cross. */
function sharedLinksTable() {
  const ends = (paths, end) => shortened([...new Set(paths.map((path) => path[end]))].join(" "), 70);
  const rows = data.links.flatMap(({ name, bandwidth, origin }, link) =>
    (pathsOver[link].length > 1 ? [[name, rate(bandwidth), ends(pathsOver[link], "src"), ends(pathsOver[link], "dst"), origin]] : []));
  return rows.length > 1 && html("div", { id: "shared", class: "whole" }, table(["shared link", "bandwidth", "from", "to", "origin"], rows));
}

function machineCard() {
  const trees = machineTrees();
  const placed = placeTrees(trees);
  const peers = drawPeers(placed);
  const width = largest(placed.map((tree) => tree.x)) + machinePitch / 2;
  const height = largest(placed.map((tree) => tree.y)) + 40 + (peers.length > 0 ? 2 * Math.sqrt(width) : 0);
  const joined = trees.slice(1).map((tree, index) => svg("path", {
    class: "wire", "stroke-width": 2, d: `M${trees[index].x},40H${tree.x}`,
    ...hovering(() => pathFacts(trees[index].node.name, tree.node.name)),
  }));
  const drawing = svg("svg", { viewBox: `0 0 ${width} ${height}`, style: `width: 100%; max-width: ${width}px; min-width: ${0.85 * width}px` },
    joined, peers, placed.map((tree) => tree.children.map((child) => drawWire(tree, child))),
    placed.map((tree) => (tree.node ? drawNode(tree) : drawSharedLink(tree))));
  const arcs = peers.length > 0 ? " Arcs are direct copies between GPUs, thicker where faster." : "";
  return card("machine", data.cluster ? "Each machine" : "The machine", `Bandwidths of large pinned copies.${arcs}`,
    html("div", { style: "overflow-x: auto" }, drawing), sharedLinksTable());
}
