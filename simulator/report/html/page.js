// The page that --html writes: a trace to step through, and with --explore a game.

/** @type {{title: string, subtitle: string, runs: Run[], sources: {file: string, lines: string[]}[]}} */
const data = JSON.parse(part("#data").textContent ?? "");
const models = data.runs.map(modelOf);
const sources = sourcesOf(data.sources);

document.title = part("h1").textContent = part("h1").title = data.title;
part("#subtitle").textContent = data.subtitle;
const isExplored = models.some((model) => model.game || model.why_no_game);
part("#views").hidden = !isExplored;
const stepper = new Stepper(models, sources);

/** @param {boolean} isGame */
function showView(isGame) {
  document.body.classList.toggle("playing", isGame);
  part("#game").hidden = !isGame;
  part("#show-game").setAttribute("aria-pressed", `${isGame}`);
  part("#show-trace").setAttribute("aria-pressed", `${!isGame}`);
  stepper.pause();
  if (!isGame) stepper.refit();
}

if (isExplored) {
  part("#show-game").onclick = () => showView(true);
  part("#show-trace").onclick = () => showView(false);
  showView(true);
  showRunGames(part("#game"), models, sources);
}
