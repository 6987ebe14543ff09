"""The `carom` command."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib import import_module, metadata
from pathlib import Path

from . import headless
from .demos import DEMOS
from .engine.errors import CaromError, suggest
from .systems.render import RenderSystem
from .viewer import view
from .window import NoWindowError, run
from .world import World

DEFAULT_STEPS = 900


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    options = _parser().parse_args(arguments)
    try:
        if options.command == "view":
            return _view(options)
        name = options.name or _pick()
        return _play(name, options) if name else 0
    except (CaromError, OSError) as error:
        print(f"carom: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130


def _play(name: str, options: argparse.Namespace) -> int:
    demo = import_module(f"carom.demos.{name}")
    steps = DEFAULT_STEPS if options.steps is None else options.steps
    if options.headless or options.screenshot or options.record:
        return 0 if headless.simulate(demo, steps, options.screenshot, options.record) else 1

    def stop_in_time(world: World, dt: float) -> None:
        if world.steps + 1 >= steps:
            world.close()

    def build() -> World:
        world: World = demo.build()
        if options.steps is not None:
            world.add_system(stop_in_time)
        return world

    try:
        run(build, title=f"carom: {name}")
    except NoWindowError as error:
        print(f"carom: {error.reason} Running {name} headless instead.", file=sys.stderr)
        picture = headless.default_picture(name)
        if os.environ.get("DISPLAY"):
            _rerun_without_display(name, f"--steps={steps}", f"--screenshot={picture}")
        else:
            headless.simulate(demo, steps, screenshot=picture)
    return 0


def _view(options: argparse.Namespace) -> int:
    def build() -> World:
        return view(
            options.path, level=options.level, solid=options.solid, colliders=options.colliders
        )

    if options.screenshot:
        with build() as world:
            world.system(RenderSystem).image().save(options.screenshot, "PNG")
        print(f"The picture is in {options.screenshot.resolve()}")
        return 0
    try:
        run(build, title=f"carom: {options.path.name}")
    except NoWindowError as error:
        print(f"carom: {error.reason} Add --screenshot F.png for a picture.", file=sys.stderr)
        return 1
    return 0


def _rerun_without_display(*arguments: str) -> None:
    """Once arcade has tried a display it cannot draw without one, so it takes a new process."""
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    subprocess.run([sys.executable, "-m", "carom", "demo", *arguments], env=environment)


def _pick() -> str | None:
    """List the demos and, if someone is there to answer, ask for one."""
    for number, (name, summary) in enumerate(DEMOS.items(), start=1):
        print(f"  {number}  {name:<12} {summary}")
    if sys.stdin is None or not sys.stdin.isatty():
        print("Start one with: carom demo NAME")
        return None
    answers = {str(number): name for number, name in enumerate(DEMOS, start=1)}
    while True:
        try:
            answer = input("Which demo? (a number or a name; nothing to leave) ").strip().lower()
        except EOFError:
            return None
        try:
            return _demo_name(answers.get(answer, answer)) if answer else None
        except argparse.ArgumentTypeError as error:
            print(f"Sorry, {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="carom", description="A 2D game engine. With no arguments, pick a demo."
    )
    parser.add_argument("--version", action="version", version=f"carom {_version()}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    demo = commands.add_parser("demo", help="play a demo")
    demo.add_argument("name", nargs="?", type=_demo_name, metavar="NAME", help=", ".join(DEMOS))
    demo.add_argument("--headless", action="store_true", help="simulate with no window")
    demo.add_argument(
        "--steps",
        type=_step_count,
        metavar="N",
        help=f"stop after N steps (with no window, {DEFAULT_STEPS} unless given)",
    )
    demo.add_argument(
        "--screenshot",
        type=_output_file(".png"),
        metavar="F.png",
        help="run headless and save the last frame",
    )
    demo.add_argument(
        "--record",
        type=_output_file(".gif"),
        metavar="F.gif",
        help="run headless and save an animation",
    )
    parser.set_defaults(**vars(demo.parse_args([])))  # a bare `carom` is a bare `carom demo`
    _add_view_arguments(commands.add_parser("view", help="look around a Tiled or LDtk level"))
    return parser


def _add_view_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", type=Path, metavar="LEVEL", help="a .tmx, .tmj, .json or .ldtk file"
    )
    parser.add_argument("--level", metavar="NAME", help="which level of an LDtk project")
    parser.add_argument(
        "--solid", action="append", metavar="LAYER", help="a layer that collides; may be repeated"
    )
    parser.add_argument("--colliders", action="store_true", help="start with the colliders shown")
    parser.add_argument(
        "--screenshot",
        type=_output_file(".png"),
        metavar="F.png",
        help="save a picture of the whole level, with no window",
    )


def _version() -> str:
    try:
        return metadata.version("carom")
    except metadata.PackageNotFoundError:
        return "(not installed)"


def _demo_name(text: str) -> str:
    if text not in DEMOS:
        raise argparse.ArgumentTypeError(f"no demo is named {text!r}. {suggest(text, DEMOS)}")
    return text


def _step_count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number, 0 or more, not {text!r}")
    return int(text)


def _output_file(suffix: str) -> Callable[[str], Path]:
    """Mistakes in a path are reported before the simulation, not after it."""

    def checked(text: str) -> Path:
        path = Path(text)
        if path.suffix.lower() != suffix or os.path.isdir(path):
            raise argparse.ArgumentTypeError(f"must be a file that ends in {suffix}, not {text!r}")
        if not os.path.isdir(path.parent):
            raise argparse.ArgumentTypeError(f"there is no folder {str(path.parent)!r}")
        return path

    return checked
