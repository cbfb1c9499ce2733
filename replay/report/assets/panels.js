// The kinds of panel on a Timeline: rows of bars, and levels over time.

/** The first index below `length` for which `isPast` holds, else `length`. */
function firstWhere(length, isPast) {
  let low = 0;
  for (let high = length; low < high; ) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Draws a row's visible bars. Those thinner than a pixel share one, as strong as they cover it. */
function drawBars(context, timeline, { start, end, colour, text }, items, y, height) {
  let pixel = -1, covered = 0, widest = 0, pixelColour = "";
  const flush = () => {
    if (pixel < 0) return;
    context.globalAlpha = clamp(covered, 0.3, 1);
    context.fillStyle = pixelColour;
    context.fillRect(pixel, y, 1, height);
    context.globalAlpha = 1;
    pixel = -1;
    covered = widest = 0;
  };
  const cover = (at, width, item) => {
    if (at !== pixel) flush();
    pixel = at;
    covered += width;
    if (width >= widest) [widest, pixelColour] = [width, colour(item)];
  };
  let place = firstWhere(items.length, (index) => end[items[index]] >= timeline.from);
  for (; place < items.length && start[items[place]] <= timeline.to; ++place) {
    const item = items[place];
    const x = timeline.x(Math.max(start[item], timeline.from));
    const width = timeline.x(Math.min(end[item], timeline.to)) - x;
    if (width < 1) {
      const first = Math.min(width, Math.floor(x) + 1 - x);
      cover(Math.floor(x), first, item);
      if (first < width) cover(Math.floor(x) + 1, width - first, item);
      continue;
    }
    flush();
    context.fillStyle = colour(item);
    if (width > 5) context.fillRect(x, y, width - 0.8, height);
    else context.fillRect(Math.round(x), y, Math.round(x + width) - Math.round(x), height);
    if (width > 36 && height >= 11 && context.measureText(text(item)).width < width - 8) {
      context.fillStyle = "#fff";
      context.fillText(text(item), x + 4, y + height / 2 + 0.5);
    }
  }
  flush();
}

/**
 * Rows are {name, items, weight, filled}, with items in order of time. `bars` gives an item's start and end (arrays), and its
 * colour, text and description (functions). `overlay` draws on top.
 */
function barPanel(id, rows, bars, room, overlay) {
  const weight = sum(rows.map((row) => row.weight ?? 1));
  const unit = Math.min(clamp(Math.floor(room / weight), 4, 20), 4000 / weight);
  let bottom = 0;
  for (const row of rows) {
    row.y = bottom;
    bottom += unit * (row.weight ?? 1);
    row.height = (bottom - row.y) * (row.filled ?? 1) - (unit >= 6 ? 1 : 0);
  }
  return {
    id,
    height: Math.ceil(bottom) + 4,
    draw(context, timeline) {
      let labelled = -Infinity;
      for (const row of rows) {
        const hasRoom = row.y - labelled >= 11;
        if (hasRoom) labelled = row.y;
        timeline.drawTrack(context, hasRoom && row.name, row.y, row.height);
        drawBars(context, timeline, bars, row.items, row.y, row.height);
      }
      overlay?.(context, timeline);
    },
    find(time, y, timeline) {
      const row = rows[firstWhere(rows.length, (index) => rows[index].y > y) - 1];
      if (!row) return null;
      const next = firstWhere(row.items.length, (index) => bars.end[row.items[index]] >= time);
      const distance = (item) => Math.max(bars.start[item] - time, time - bars.end[item]);
      const [item] = row.items.slice(Math.max(0, next - 1), next + 1).sort((a, b) => distance(a) - distance(b));
      const reach = (3 * (timeline.to - timeline.from)) / timeline.plotWidth;
      return item !== undefined && distance(item) <= reach ? bars.describe(item, row) : null;
    },
  };
}

/** Rows are {name, top, note, sample(timeline), describe(value)}; sample() gives a value for each pixel. */
function levelPanel(id, rows, colour) {
  const pitch = rows.length > 12 ? 14 : rows.length > 6 ? 20 : 34;
  return {
    id,
    height: rows.length * pitch,
    draw(context, timeline) {
      rows.forEach((row, index) => {
        const y = index * pitch, height = pitch - 3;
        timeline.drawTrack(context, row.name, y, height);
        context.fillStyle = timeline.colours.muted;
        if (pitch > 30) context.fillText(row.note, 0, y + 23, timeline.left - 8);
        row.values = row.sample(timeline);
        context.fillStyle = colour;
        row.values.forEach((value, pixel) => {
          const level = Math.min(1, value / row.top) * height;
          if (level > 0.02) context.fillRect(timeline.left + pixel, y + height - level, 1, level);
        });
      });
    },
    find(time, y, timeline) {
      const row = rows[Math.floor(y / pitch)];
      const value = row?.values[Math.floor(timeline.x(time) - timeline.left)];
      return value !== undefined && { tooltip: () => facts(row.name, [["at", seconds(time, 6)], ...row.describe(value)]) };
    },
  };
}

/** For each pixel, the mean bytes per second of these lanes' copies. */
function sampleRates(timeline, lanes, { start, end, size }) {
  const rates = new Float64Array(Math.ceil(timeline.plotWidth));
  for (const { items } of lanes) {
    let place = firstWhere(items.length, (index) => end[items[index]] > timeline.from);
    for (; place < items.length && start[items[place]] < timeline.to; ++place) {
      const copy = items[place];
      const from = Math.max(0, timeline.x(start[copy]) - timeline.left);
      const to = Math.min(rates.length, timeline.x(end[copy]) - timeline.left);
      for (let pixel = Math.floor(from); pixel < to && from < to; ++pixel)
        rates[pixel] += ((Math.min(to, pixel + 1) - Math.max(from, pixel)) * size(copy)) / (end[copy] - start[copy]);
    }
  }
  return rates;
}

/** For each pixel, the highest of the levels that hold in it. */
function sampleLevels(timeline, times, levels) {
  let next = firstWhere(times.length, (index) => times[index] > timeline.from);
  return Float64Array.from({ length: Math.ceil(timeline.plotWidth) }, (_, pixel) => {
    let highest = levels[next - 1] ?? 0;
    for (const until = timeline.time(timeline.left + pixel + 1); times[next] < until; ++next)
      highest = Math.max(highest, levels[next]);
    return highest;
  });
}
