// One or two panes, which step together, and their controls.

const playMilliseconds = 700;

/**
 * A broken variant, and the fix that follows it, where the lesson has them.
 * @param {Model[]} models
 * @returns {Model[]}
 */
function firstPair(models) {
  const left = models.find((model) => model.verdict === "bug-shown") ?? models[0];
  const at = models.indexOf(left);
  const others = [...models.slice(at + 1), ...models.slice(0, at)];
  const sound = others.filter((model) => !model.broken);
  const right = sound.find((model) => model.is_fix) ?? sound[0] ?? others[0];
  return right ? [left, right] : [left];
}

/** @type {() => Room} It also gives the panes their height. */
function fitToWindow() {
  const height = Math.min(Math.max(innerHeight - part("#bar").offsetHeight - 22, 440), 900);
  document.body.style.setProperty("--stage", `${height}px`);
  const isNarrow = innerWidth <= 600;
  const rows = Math.floor((height - (isNarrow ? 500 : 440)) / rowHeight);
  const cells = isNarrow || height < 600 ? 2 : height < 700 ? 3 : ampleRoom.cells;
  const letters = isNarrow ? 11 : innerWidth < 1100 ? 23 : ampleRoom.letters;
  return { rows: Math.min(Math.max(rows, 4), ampleRoom.rows), cells, letters, isNarrow };
}

class Stepper {
  position = 0;
  /** @type {number | undefined} */
  timer;
  // A control that was reached with Tab keeps its own keys. One that was clicked does not.
  isTabbing = false;

  /**
   * @param {Model[]} models
   * @param {Sources} sources
   */
  constructor(models, sources) {
    part("#legend").append(drawLegend(models.flatMap((model) => model.steps)));
    /** @type {Setting} */
    this.setting = { models, sources, room: fitToWindow(), seek: (position) => this.seek(position) };
    this.panes = firstPair(models).map((model) => new Pane(this.setting, model));
    /** @type {Record<string, () => void>} */
    this.actions = {
      first: () => this.seek(0),
      back: () => this.seek(this.position - 1),
      play: () => this.playOrPause(),
      next: () => this.seek(this.position + 1),
      last: () => this.seek(Infinity),
      save: () => this.savePicture(),
    };
    for (const [id, action] of Object.entries(this.actions)) part(`#${id}`).onclick = action;
    this.slider = /** @type {HTMLInputElement} */ (part("#position"));
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    document.addEventListener("keydown", (event) => this.onKey(event));
    document.addEventListener("pointerdown", () => (this.isTabbing = false));
    addEventListener("resize", () => this.refit());
    this.go(0);
  }

  refit() {
    this.setting.room = fitToWindow();
    for (const pane of this.panes) pane.choose(pane.finding);
    this.go(this.position);
  }

  lastPosition() {
    return Math.max(0, ...this.panes.map((pane) => pane.model.steps.length - 1));
  }

  /** @param {number} wanted */
  go(wanted) {
    this.position = Math.max(0, Math.min(wanted, this.lastPosition()));
    Object.assign(this.slider, { max: this.lastPosition(), value: this.position });
    for (const pane of this.panes) pane.show(this.position);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = undefined;
    part("#play").textContent = "Play";
  }

  /** @param {number} wanted */
  seek(wanted) {
    this.pause();
    this.go(wanted);
  }

  playOrPause() {
    if (this.timer) return this.pause();
    if (this.position === this.lastPosition()) this.go(0);
    part("#play").textContent = "Pause";
    this.timer = setInterval(() => {
      this.go(this.position + 1);
      if (this.position === this.lastPosition()) this.pause();
    }, playMilliseconds);
  }

  savePicture() {
    const text = pictureText(this.panes.map((pane) => pane.model), Infinity, this.setting.sources);
    const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
    Object.assign(element("a", ""), { href, download: "trace.svg" }).click();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    /** @type {Record<string, string>} */
    const keys = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "next", End: "last" };
    if (event.key === "Tab") this.isTabbing = true;
    const hasOwnUse = this.isTabbing && document.activeElement?.matches(event.key === " " ? "button, select" : "select");
    if (!keys[event.key] || hasOwnUse || hasModifier(event) || !this.slider.offsetParent) return;
    event.preventDefault();
    // Or a browser would press that button when the key comes up.
    if (!this.isTabbing && document.activeElement instanceof HTMLElement) document.activeElement.blur();
    this.actions[keys[event.key]]();
  }
}
