"""Searches each puzzle and each of its repairs. docs/internals/site.md describes their files."""

import json
import re
import subprocess
import tempfile
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from book import ROOT, Book, SiteError

Json = dict[str, Any]
Cells = dict[str, int]


@dataclass
class Puzzle:
    file: Path
    source: str
    title: str
    lesson: str
    story: str
    goal: str
    right: list[Cells]
    explanation: list[str]
    repairs: list[Json]
    wins: list[Cells] | None = None
    weak: bool = False
    flags: list[str] = field(default_factory=list)


@dataclass
class Searched:
    puzzle: Puzzle
    data: Json  # the PuzzleData of puzzle.js


def read(file: Path) -> Puzzle:
    source = file.with_suffix(".cu").read_text("utf-8-sig")
    try:
        return Puzzle(file, source, **tomllib.loads(file.read_text("utf-8-sig")))
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise SiteError(f"{file}: {error}") from error


def search(puzzle: Puzzle, name: str, source: str, weak: bool, atomcheck: Path) -> Json:
    """atomcheck's report on every schedule of a program, which it knows by this name."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, name)
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text(source, "utf-8")
        flags = f"--explore --memory {'weak' if weak else 'sc'} --json - --html page.html"
        command = [str(atomcheck), name, *puzzle.flags, *flags.split()]
        run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    report: Json = json.loads(run.stdout or "{}")
    if "graph" not in (report.get("exploration") or {}):
        raise SiteError(f"{name} could not be searched:\n{run.stderr}")
    return report


def endings_like(graph: Json, alternatives: list[Cells]) -> set[int]:
    """Those in which the kernel finishes, with memory as one of the alternatives has it."""
    for cell in sorted({cell for cells in alternatives for cell in cells} - set(graph["cells"])):
        raise SiteError(f"a puzzle is judged by {cell}, which its kernel never touches")
    return {
        state["ending"]
        for state in graph["states"]
        if "ending" in state and graph["endings"][state["ending"]]["end"] == "finished"
        for memory in [set(zip(graph["cells"], state["memory"], strict=True))]
        if any({(cell, str(n)) for cell, n in cells.items()} <= memory for cells in alternatives)
    }


def program_data(puzzle: Puzzle, name: str, source: str, report: Json) -> Json:
    """Its goals are the endings that are not right."""
    exploration = report["exploration"]
    graph = exploration["graph"]
    command = " ".join(["./run.sh atomcheck", name, *puzzle.flags])
    return {
        "file": name,
        "source": source,
        "goals": sorted(set(range(len(graph["endings"]))) - endings_like(graph, puzzle.right)),
        "game": {
            "graph": graph,
            "searched": exploration["states"],
            "command": command,
            "commandEnd": "",
        },
    }


def repair_data(puzzle: Puzzle, number: int, repair: Json, atomcheck: Path) -> Json:
    name, source = f"{puzzle.file.stem}_repair_{number}.cu", puzzle.source
    for edit in repair["edits"]:
        if source.count(edit["old"]) != 1:
            raise SiteError(f"{puzzle.file}: {edit['old']!r} must occur once in the program")
        source = source.replace(edit["old"], edit["new"])

    # A failure that needs no stale read is the easier one to follow.
    for weak in sorted({puzzle.weak, True}):
        report = search(puzzle, name, source, weak, atomcheck)
        data = program_data(puzzle, name, source, report)
        if data["goals"]:
            break
    if not data["goals"] and report["findings"]:
        raise SiteError(f"{name} never goes wrong, and yet has: {report['findings'][0]['message']}")
    verdict = "fails" if data["goals"] else "works"
    if verdict not in repair:
        raise SiteError(f"{puzzle.file}: the search finds that repair {number} {verdict}")
    searched = data["game"]["searched"]
    if not data["goals"]:
        data["game"] = None
    return data | {"label": repair["label"], "why": repair[verdict], "searched": searched}


def solve(puzzle: Puzzle, atomcheck: Path) -> Searched:
    name = puzzle.file.with_suffix(".cu").relative_to(ROOT).as_posix()
    report = search(puzzle, name, puzzle.source, puzzle.weak, atomcheck)
    program = program_data(puzzle, name, puzzle.source, report)
    if puzzle.wins is not None:
        wins = endings_like(program["game"]["graph"], puzzle.wins)
        program["goals"] = [ending for ending in program["goals"] if ending in wins]
    if not program["goals"]:
        raise SiteError(f"{puzzle.file}: no schedule reaches the goal")
    repairs = [repair_data(puzzle, n, r, atomcheck) for n, r in enumerate(puzzle.repairs, 1)]
    if all(repair["goals"] for repair in repairs):
        raise SiteError(f"{puzzle.file}: no repair works")
    words = {"name": puzzle.file.stem, "goal": puzzle.goal, "explanation": puzzle.explanation}
    return Searched(puzzle, words | {"program": program, "repairs": repairs})


def markup(searched: Searched, invitation: str = "") -> str:
    data = json.dumps(searched.data | {"invitation": invitation}, separators=(",", ":"))
    data = data.replace("<", "\\u003c").replace("`", "\\u0060").replace("](", "]\\u0028")
    return (
        '<div id="puzzle"><noscript>The game needs JavaScript.</noscript></div>\n\n'
        f'<script id="puzzle-data" type="application/json">{data}</script>\n'
    )


def embedded(markdown: str, searched: list[Searched]) -> str:
    """Replaces a line <!-- puzzle: NAME WORDS -->. WORDS are for a button that plays it."""
    by_name = {each.puzzle.file.stem: each for each in searched}
    marker = re.compile(r"^<!-- puzzle: (\w+) (.*) -->$", re.MULTILINE)
    return marker.sub(lambda found: markup(by_name[found[1]], found[2]), markdown)


def write_page(book: Book, searched: Searched, following: Puzzle | None) -> None:
    puzzle = searched.puzzle
    text = f"# {puzzle.title}\n\n{puzzle.story}\n\n{markup(searched)}\n"
    docs = "../../../docs"
    text += f"The lesson [{puzzle.lesson}]({docs}/lessons/{puzzle.lesson}.md) explains more."
    text += f" Words such as *fence* are in the [glossary]({docs}/reference/glossary.md)."
    if following:
        text += f"\n\nNext puzzle: [{following.title}]({following.file.name})."
    book.add_page(puzzle.file, text + "\n")
