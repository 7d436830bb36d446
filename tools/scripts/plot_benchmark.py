#!/usr/bin/env python3
"""Plots the JSON that atomics_bench writes. Needs matplotlib."""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

Row = dict[str, Any]
Series = dict[tuple[str, str], list[Row]]

LADDERS = [
    ("append", "keep 50%"),
    ("append3", "thirds"),
    ("histogram", "uniform"),
    ("cas_update", "product"),
]
SPEEDUPS = {
    "select: ours keeps no order": ["append"],
    "select_ordered": ["select_ordered"],
    "scatter_add, beside a sort and ReduceByKey": ["scatter_add"],
    "partition (ours keeps no order), histogram and reduce": ["append3", "histogram", "cas_update"],
}
MARKERS = "osD^v<>PX"
ORDER_NOTE = "CUB's select and partition keep the input's order; the appends do not."


def plot_speedups(series: Series, device: str) -> Figure:
    plotted = [key for key in series if not key[1].endswith(("wide", "outlier"))]
    panels = {
        title: keys
        for title, workloads in SPEEDUPS.items()
        if (keys := [key for key in plotted if key[0] in workloads])
    }
    figure = Figure(figsize=(8, 2.5 * len(panels)), layout="constrained")
    figure.suptitle(f"{device}: CUB's time / ours. Above 1, ours is faster.", fontsize="medium")
    all_axes = figure.subplots(len(panels), squeeze=False).flat
    for axes, (title, keys) in zip(all_axes, panels.items(), strict=True):
        for marker, key in zip(MARKERS, keys, strict=False):
            ratios = [row["cub_ms"] / row["ours_ms"] for row in series[key]]
            label = ", ".join(key) if len(SPEEDUPS[title]) > 1 else key[1]
            axes.plot([row["n"] for row in series[key]], ratios, marker=marker, label=label)
        axes.axhline(1, color="black", linewidth=1)
        axes.set_xscale("log", base=2)
        axes.set_title(title, fontsize="medium")
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")
        axes.grid(alpha=0.3)
    figure.supxlabel("items", fontsize="medium")
    return figure


def plot_ladders(series: Series, device: str) -> Figure:
    figure = Figure(figsize=(8, 6), layout="constrained")
    figure.suptitle(f"{device}\n{ORDER_NOTE}", fontsize="medium")
    for axes, key in zip(figure.subplots(2, 2).flat, LADDERS, strict=True):
        lines: dict[str, dict[int, float]] = defaultdict(dict)
        for row in series[key]:
            times = {"CUB_ms": row["cub_ms"], "helper_ms": row["ours_ms"], **row.get("ladder", {})}
            for name, ms in times.items():
                if not name.endswith("_spread_ms"):
                    lines[name.removesuffix("_ms").replace("_", " ")][row["n"]] = ms
        for marker, (name, points) in zip(MARKERS, lines.items(), strict=False):
            style = "--" if name == "per warp" else "-"  # it can lie on top of "per thread"
            sizes, ms_list = list(points), list(points.values())
            axes.plot(sizes, ms_list, linestyle=style, marker=marker, markersize=3, label=name)
        axes.set_xscale("log", base=2)
        axes.set(yscale="log", xlabel="items", ylabel="ms", title=", ".join(key))
        axes.legend(fontsize="small", frameon=False)
        axes.grid(alpha=0.3)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="from atomics_bench --json")
    parser.add_argument("folder", type=Path, help="where to write speedup.svg and ladder.svg")
    arguments = parser.parse_args()
    matplotlib.rcParams.update({"svg.hashsalt": "atomlab", "svg.fonttype": "none"})
    try:
        report = json.loads(arguments.results.read_bytes())
        series: Series = defaultdict(list)
        for row in report["results"]:
            series[row["workload"], row["case"]].append(row)
        for name, plot in (("speedup", plot_speedups), ("ladder", plot_ladders)):
            figure = plot(series, report["device"])
            figure.savefig(arguments.folder / f"{name}.svg", metadata={"Date": None})
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot plot {arguments.results}: {error!r}")


if __name__ == "__main__":
    main()
