// The game's sentences.

/** @type {(text: string) => string} */
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(graph: Graph, place: number) => string} Orders and scopes matter only where reads may be stale. */
const operationAt = ({ places, weak }, place) => (weak ? places[place].operation : places[place].short_operation);

/** @type {(operation: string, cell: string, operands: string[]) => string | undefined} */
function atomicText(operation, cell, [first, second]) {
  if (first === undefined) return undefined;
  if (second !== undefined) return `CAS ${cell}: if ${first}, make it ${second}`;
  if (operation !== "atomic add") return `${operation} on ${cell}, with ${first}`;
  return first.startsWith("-") ? `atomically subtract ${first.slice(1)} from ${cell}` : `atomically add ${first} to ${cell}`;
}

/**
 * What a thread did, with no subject.
 * @param {Graph} graph
 * @param {MoveEvent} event
 * @param {State} from
 */
function eventText(graph, [, place, cell, before, after, failed, stale], from) {
  const [{ access }, operation] = [graph.places[place], operationAt(graph, place)];
  if (cell === undefined) return access === "call" ? "calls into CUDA's library" : `passes ${access === "fence" ? "a " : ""}${operation}`;
  const name = graph.cells[cell];
  const missed = stale ? `, which is stale: the newest value is ${from.memory[cell]}` : "";
  if (access === "load") return `loads ${before} from ${name}${missed}`;
  if (access === "store") return `stores ${after} to ${name}${before === after ? ", which holds that already" : ""}`;
  if (failed) return `fails its CAS on ${name}, and finds ${before}${missed}`;
  return before === after ? `finds ${before} in ${name}, and leaves it (${operation})`
                          : `changes ${name} from ${before} to ${after} (${operation})`;
}

/** @type {(graph: Graph, taken: Taken) => string} */
function moveText(graph, { move: [thread, , , events], from }) {
  const sentences = events.map((event) => `${capitalised(graph.threads[event[0]])} ${eventText(graph, event, from)}.`);
  return sentences.join(" ") || `${capitalised(graph.threads[thread])} runs on.`;
}

/**
 * The button for one of a thread's moves. It has several if its read may be stale.
 * @param {Graph} graph
 * @param {Move[]} moves
 * @param {number} n
 */
function choiceText(graph, moves, n) {
  const [thread, to, , events] = moves[n];
  const event = events.find(([actor]) => actor === thread);
  if (!event) return "run on";
  const [, place, cell, before, after, , , ...operands] = event;
  const [{ access }, operation] = [graph.places[place], operationAt(graph, place)];
  const faults = graph.endings[graph.states[to].ending ?? -1]?.end === "fault";
  if (cell === undefined) return access === "call" && faults ? "stop the kernel with an error" : operation;
  if (access === "store") return `${operation} ${after} to ${graph.cells[cell]}`;
  const text = atomicText(graph.places[place].short_operation, graph.cells[cell], operands) ??
               `${operation}${access === "load" ? "" : " on"} ${graph.cells[cell]}`;
  return moves.length === 1 ? text : `${text}: see ${before} (${["newest", "stale"][n] ?? "older still"})`;
}

/** @type {(graph: Graph, thread: [number, number], ending?: Ending) => string} Of one that cannot move. */
function poseText(graph, [pose, place], ending) {
  if (pose === poses.exited) return "has finished";
  if (ending) return ending.end === "stuck" ? "waits for ever" : "has been stopped";
  return pose === poses.waiting ? "waits for memory to change" : `waits at ${graph.places[place].operation}`;
}

/** @type {(graph: Graph, state: State) => string} */
function changesText({ cells, states: [first] }, { memory }) {
  const changed = cells.flatMap((name, n) => (memory[n] === first.memory[n] ? [] : [`${name} = ${memory[n]}`]));
  return changed.slice(0, 8).join(", ") + (changed.length > 8 ? ", …" : "") || "memory as it was";
}

/** @type {(play: Play, ending: Ending) => string} */
function endingText({ graph, state }, { end, judgement, output }) {
  const printed = output ? ` It printed: ${output.trim()}` : "";
  if (end === "stuck") return `The kernel can never end.${printed}`;
  if (end === "fault") return `A failed assertion or a fault stops the kernel.${printed}`;
  const result = judgement || changesText(graph, state);
  return `${end === "gave up" ? "A wait runs out of tries, and the" : "The"} kernel ends with ${result}.${printed}`;
}

/** @type {(play: Play) => string} */
function hintText(play) {
  const move = play.hint();
  if (!move) return `The goal is out of reach from here. Undo ${counted(play.movesTooFar(), "move")}.`;
  return `Let ${play.graph.threads[move[0]]} go next${readsStale(move) ? ", and give it the stale value" : ""}.`;
}
