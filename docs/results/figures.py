"""Draws the figures of the README and of the results, from the CSV files in this folder."""

import subprocess
from pathlib import Path

from runs import Row, distinct, grouped, mean, read, with_papers_value

IMAGE_SETS = ["MNIST", "Fashion-MNIST", "CIFAR-10"]
METHODS = {"Dropout": "#999999", "IDRR+Dropout": "#0072B2"}
COLOURS = ["#0072B2", "#009E73", "#CC79A7", "#D55E00"]
BAR_WIDTH = 0.4


def ranks_panel() -> str:
    script = "set title 'IDRR: nearly the same accuracy at a third of the rank'\n"
    script += "set ylabel 'effective rank'\nset xrange [-0.6:2.6]\nset yrange [0:80]\n"
    names = ", ".join(f"'{name}' {place}" for place, name in enumerate(IMAGE_SETS))
    script += f"set xtics scale 0 ({names})\nset key top left reverse Left\n"
    plots = []
    for side, (method, colour) in enumerate(METHODS.items()):
        script += f"$bars{side} << END\n"
        for place, name in enumerate(IMAGE_SETS):
            own = read("table1", **{"Data set": name, "Method": method})
            ours, papers = mean(own, "Rank"), mean(own, "Paper's rank")
            x = place + (side - 0.5) * BAR_WIDTH
            script += f"{x} {ours} {papers} {max(ours, papers) + 5} {mean(own, 'Accuracy'):.1f}%\n"
        script += "END\n"
        paper = "title 'the paper'" if side == 1 else "notitle"
        plots += [
            f"$bars{side} u 1:2:({BAR_WIDTH}) w boxes fs solid lc '{colour}' title '{method}'",
            f"$bars{side} u 1:3 w points pt 13 lc 'black' {paper}",
            f"$bars{side} u 1:4:5 w labels notitle",
        ]
    return script + f"plot {', '.join(plots)}\n"


def profiles_panel() -> str:
    script = "set title 'Ansuini et al.: the dimension rises, then falls'\n"
    script += "set ylabel 'TwoNN within a class'\nset xlabel 'relative depth'\n"
    script += "set xrange [0:1]\nset yrange [0:*]\nset xtics scale 1 0.2\nset key bottom center\n"
    plots = []
    networks = grouped(read("pretrained", Study="per class"), "Network")
    for number, ((network,), rows) in enumerate(networks.items()):
        layers = grouped(rows, "Layer").values()
        points = "".join(f"{mean(own, 'Depth')} {mean(own, 'TwoNN')}\n" for own in layers)
        script += f"$net{number} << END\n{points}END\n"
        colour = COLOURS[number % len(COLOURS)]
        plots.append(f"$net{number} w lp lw 2 pt {2 * number + 5} lc '{colour}' title '{network}'")
    return script + f"plot {', '.join(plots)}\n"


def layers_panel(name: str, title: str, rows: list[Row]) -> str:
    """A line for each study, with the paper's dashed. `name` is for gnuplot's data."""
    layers = ", ".join(f"'{layer}' {x}" for x, layer in enumerate(distinct(rows, "Layer")))
    script = f"set title '{title}'\nset ylabel 'TwoNN'\nset xtics ({layers})\n"
    script += "set yrange [0:*]\nset key top left reverse Left samplen 1\n"
    plots = []
    for number, ((study,), own) in enumerate(grouped(rows, "Study").items()):
        points = "".join(f"{x} {row['TwoNN']} {row['Paper']}\n" for x, row in enumerate(own))
        data = f"${name}{number}"
        script += f"{data} << END\n{points}END\n"
        style = f"lc '{COLOURS[number]}' pt {2 * number + 5}"
        plots += [f"{data} u 1:2 w lp lw 2 {style} title '{study}'"]
        plots += [f"{data} u 1:3 w lines dt 2 lc '{COLOURS[number]}' notitle"]
    return script + f"plot {', '.join(plots)}\n"


def draw(figure: Path, panels: str) -> None:
    script = "set terminal svg size 960,340 font 'sans-serif,13' noenhanced background 'white'\n"
    script += "set border 3\nset tics nomirror\nset bmargin 3.5\nset multiplot layout 1,2\n"
    script += panels + "unset multiplot\n"
    figure.write_bytes(subprocess.check_output(["gnuplot", "-d"], input=script.encode()))


def draw_all(folder: Path) -> None:
    draw(folder / "papers.svg", ranks_panel() + profiles_panel())
    fine_tuned = layers_panel("vgg", "VGG-16-R", read("pretrained", Study="fine-tuned"))
    small_net = layers_panel("small", "The small net", with_papers_value(read("small-net")))
    draw(folder / "profiles.svg", fine_tuned + small_net)
