// Which puzzles have been won and repaired in this browser.

/** @typedef {"won" | "repaired"} Stage */

/** @type {(name: string) => string | null} */
function stageOf(name) {
  try {
    return localStorage.getItem(`atomlab.${name}`);
  } catch {
    return null;  // the browser is set to store nothing
  }
}

function markPuzzleLinks() {
  for (const link of document.querySelectorAll("a")) {
    const name = /\/play\/(\w+)\.html$/.exec(link.href)?.[1];
    const stage = name && !link.rel && stageOf(name);
    if (stage) link.dataset.stage = stage;
  }
}

/** @type {(name: string, stage: Stage) => void} */
function remember(name, stage) {
  try {
    if (stageOf(name) !== "repaired") localStorage.setItem(`atomlab.${name}`, stage);
  } catch {
    return;
  }
  markPuzzleLinks();
}

markPuzzleLinks();
