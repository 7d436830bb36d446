// Which writes were lost.
//
// Each write to a cell builds on an earlier one: a racing store on the write that its thread had loaded,
// and any other on the write just before it. Going back in that way from the last write gives those that
// survived. The rest are lost.

/**
 * @typedef {{access: Access, base: number}} Write  Its base is a position among its cell's, or -1.
 * @typedef {{written: Write[], loaded: Map<Thread, number>}} CellHistory
 */

/**
 * @param {CellHistory} history
 * @param {boolean} goesOn Whether a thread may yet store what it has loaded, and so save a write.
 */
function markLostIn({ written, loaded }, goesOn) {
  const survivors = new Set();
  for (const start of [written.length - 1, ...(goesOn ? loaded.values() : [])]) {
    for (let n = start; n >= 0 && !survivors.has(n); n = written[n].base) survivors.add(n);
  }
  written.forEach(({ access }, n) => (access.lost = !survivors.has(n)));
}

/** @type {(history: CellHistory, access: Access, races: boolean) => void} */
function addToHistory({ written, loaded }, access, races) {
  const latest = written.length - 1;
  if (access.step.access === "load") {
    const seen = isStale(access) ? written.findLastIndex((w) => w.access.after === access.before) : latest;
    loaded.set(access.thread, seen);
    return;
  }
  const seen = loaded.get(access.thread) ?? latest;
  const overwrites = races && seen < latest && !barrierBetween(written[latest].access, access);
  if (writes(access)) written.push({ access, base: overwrites ? seen : latest });
  loaded.delete(access.thread);
}

/** @type {(steps: Step[], findings: Finding[]) => void} Sets `lost` on each write. */
function markLostUpdates(steps, findings) {
  const racingSites = findings
    .filter((finding) => finding.kind === "race" && finding.severity === "error")
    .flatMap((finding) => finding.sites.filter((site) => site.role === "access"));
  for (const stretch of groupBy(steps, (step) => step.stretch).values()) {
    /** @type {Map<string, CellHistory>} */
    const cells = new Map();
    for (const step of stretch) {
      const races = step.access === "store" && racingSites.some((site) => isAt(step, site));
      for (const access of step.lanes) {
        const history = cells.get(access.cell) ?? { written: [], loaded: new Map() };
        cells.set(access.cell, history);
        addToHistory(history, access, races);
      }
    }
    const last = lastOf(stretch);
    for (const history of cells.values()) markLostIn(history, steps[last.position + 1]?.launch === last.launch);
  }
}
