// The game of a lesson's variant, or of a user's program. Its goal follows from how it can end.

/**
 * @param {Run} run
 * @param {Game} game
 * @returns {Pick<Challenge, "goal" | "isGoal">}
 */
function goalOf(run, { graph, searched }) {
  const { endings, weak, states } = graph;
  const search = `${counted(searched, "state")} were searched, ${weak ? "with" : "without"} stale reads.`;
  if (endings.some(({ wrong }) => wrong)) {
    return { goal: `Make it go wrong. Gold says ${run.gold}.`, isGoal: ({ wrong }) => wrong === true };
  }
  if (endings.some(({ wrong }) => wrong === false)) {
    return { goal: `No order makes this one go wrong. ${search}`, isGoal: () => false };
  }
  if (endings.some(({ end }) => end !== "finished")) {
    return { goal: "Make the kernel hang, give up or fault.", isGoal: ({ end }) => end !== "finished" };
  }
  if (endings.length < 2) return { goal: `Every order ends in the same way. ${search}`, isGoal: () => false };
  const usual = changesText(graph, states.find(({ ending }) => ending === 0) ?? states[0]);
  return {
    goal: `It can end in ${endings.length} ways. One has ${usual}. Find another.`,
    isGoal: (ending) => ending !== endings[0],
  };
}

/** @type {(parent: HTMLElement, runs: Run[], sources: Sources) => void} */
function showRunGames(parent, runs, sources) {
  const select = element("select", "", ...runs.map(({ name }) => new Option(name)));
  select.ariaLabel = "Variant";
  select.hidden = runs.length === 1;
  const [summary, view] = [element("span", ""), element("div", "")];
  parent.replaceChildren(element("p", "", select, " ", summary), view);
  const show = () => {
    const run = runs[select.selectedIndex];
    summary.textContent = [run.summary, run.game?.choice].filter(Boolean).join(". ");
    if (!run.game) return view.replaceChildren(element("p", "notice", `There is no game: ${run.why_no_game || "it did not run"}.`));
    const errors = run.findings.filter(({ severity }) => severity === "error").slice(0, 2);
    const explanation = errors.map(({ message, why, fix }) => `The simulator reports: ${message}. ${why} ${fix}`);
    new Board(view, { game: run.game, sources, explanation, ...goalOf(run, run.game) });
  };
  select.onchange = show;
  select.selectedIndex = Math.max(0, runs.findIndex((run) => run.game?.graph.endings.some(({ wrong }) => wrong)));
  show();
}
