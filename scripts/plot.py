#!/usr/bin/python3
"""Draws the plots of docs/ from pixelcrypt-bench's --json file: those that it has results for.

It needs Debian's python3-matplotlib.
"""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

# By the label of each line, its points in order.
Lines = dict[str, list[tuple[int, float]]]

# Paul Tol's bright colours, which stay apart for colour-blind readers.
BLUE, RED, GREEN, PURPLE, GREY = "#4477aa", "#ee6677", "#228833", "#aa3377", "#777777"


@dataclass(frozen=True)
class Style:
    label: str
    colour: str
    dashes: str = "-"


FORMS = {
    "shared-coalesced": Style("shared, coalesced", BLUE),
    "shared-strided": Style("shared, strided", GREEN, "--"),
    "constant-coalesced": Style("constant, coalesced", RED),
    "constant-strided": Style("constant, strided", PURPLE, "--"),
}
SERIES = {
    "cuda": Style("cuda, device memory", GREEN),
    "cuda-host": Style("cuda, host memory", GREEN, "--"),
    "vk": Style("vk, device memory", RED),
    "openssl-1-core": Style("OpenSSL, one core", GREY, "--"),
    "openssl-all-cores": Style("OpenSSL, all cores", BLUE),
}
SWEEPS = {
    "group-count": "Groups, each of the largest size and with the same work",
    "group-size": "Invocations in a lone group",
    "blocks": "Blocks an invocation, over the same text",
}
CIPHERS = ("aes-128-gcm", "chacha20-poly1305")


@dataclass(frozen=True)
class Report:
    device: str
    rates: dict[str, float]

    def lines(self, start: str) -> Lines:
        """Gathers the results named START/LINE/X."""
        lines: Lines = {}
        for name, rate in self.rates.items():
            line, _, x = name.removeprefix(f"{start}/").partition("/")
            if name.startswith(f"{start}/") and x.isdecimal():
                lines.setdefault(line, []).append((int(x), rate))
        return {line: sorted(points) for line, points in lines.items()}


def read_report(path: Path) -> Report:
    try:
        report = json.loads(path.read_bytes())
        return Report(report["device"], {str(each["name"]): float(each["value"]) for each in report["results"]})
    except OSError as error:
        sys.exit(f"cannot read {path}: {error.strerror}")
    except (ValueError, KeyError, TypeError):
        sys.exit(f"{path} is not a file of results; make one with pixelcrypt-bench --json")


def byte_count(size: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if size < 1024:
            return f"{size:g} {unit}"
        size /= 1024
    return f"{size:g} GiB"


def draw(axes: Axes, lines: Lines, styles: dict[str, Style]) -> None:
    for name in [*styles, *sorted(lines.keys() - styles.keys())]:
        if name in lines:
            style = styles.get(name, Style(name, "black", ":"))
            axes.plot(*zip(*lines[name], strict=True), style.dashes, marker=".", color=style.colour, label=style.label)
    axes.set_ylabel("GB/s")
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)


def use_log_scales(axes: Axes) -> None:
    axes.set_xscale("log", base=2)
    axes.set_yscale("log")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))


def panels(title: str, count: int) -> Figure:
    figure = Figure(figsize=(2 + 4.5 * count, 4.2), layout="constrained")
    figure.suptitle(title)
    figure.subplots(1, count)
    return figure


def sweep_figure(report: Report, sweep: str) -> Figure | None:
    lines = report.lines(f"mobile/{sweep}")
    if not lines:
        return None
    # The tail effect shows only on linear scales, where the two memories need a panel each.
    memories = ("shared", "constant") if sweep == "group-count" else ("",)
    parts = [{form: points for form, points in lines.items() if form.startswith(memory)} for memory in memories]
    parts = [part for part in parts if part]
    figure = panels(f"AES-128-ECB on {report.device}", len(parts))
    for axes, part in zip(figure.axes, parts, strict=True):
        draw(axes, part, FORMS)
        axes.set_xlabel(SWEEPS[sweep])
        if sweep == "group-count":
            axes.set(xlim=(0, None), ylim=(0, None))
        else:
            use_log_scales(axes)
    return figure


def sizes_figure(report: Report) -> Figure | None:
    ciphers = {cipher: lines for cipher in CIPHERS if (lines := report.lines(f"sizes/{cipher}"))}
    if not ciphers:
        return None
    figure = panels(f"One message on {report.device}", len(ciphers))
    for axes, (cipher, lines) in zip(figure.axes, ciphers.items(), strict=True):
        axes.sharey(figure.axes[0])
        draw(axes, lines, SERIES)
        use_log_scales(axes)
        axes.set(title=cipher, xlabel="Message size", xticks=[64 << shift for shift in range(0, 25, 4)])
        axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: byte_count(size)))
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="what pixelcrypt-bench --json wrote")
    parser.add_argument(
        "--folder", type=Path, default=Path(__file__).resolve().parent.parent / "docs", help="docs/ unless given"
    )
    arguments = parser.parse_args()
    report = read_report(arguments.results)

    figures = {f"mobile-{sweep}": sweep_figure(report, sweep) for sweep in SWEEPS} | {"sizes": sizes_figure(report)}
    if not any(figures.values()):
        sys.exit(f"{arguments.results} has nothing to plot; run pixelcrypt-bench mobile or sizes")
    for name, figure in figures.items():
        if figure is None:
            continue
        path = arguments.folder / f"{name}.png"
        try:
            arguments.folder.mkdir(parents=True, exist_ok=True)
            figure.savefig(path, dpi=110)
        except OSError as error:
            sys.exit(f"cannot write {path}: {error.strerror}")
        print(path)


if __name__ == "__main__":
    main()
