"""The `carom` command."""

import argparse
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib import import_module, metadata
from pathlib import Path
from typing import cast

from . import headless, starter, tape
from .demos import DEMOS
from .engine.errors import BadValueError, CaromError, suggest
from .engine.jit.kernel import ENTRIES, prepare
from .replay import Player
from .scenes import Scenes
from .session import Session
from .systems.render import RenderSystem
from .viewer import view
from .window import Keys, NoWindowError, play, run, watch
from .world import World

DEFAULT_STEPS = 900


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    options = _parser().parse_args(arguments)
    try:
        if options.command == "view":
            return _view(options)
        if options.command == "replay":
            return _replay(options)
        if options.command == "new":
            return _new(options.folder)
        if options.command == "compile":
            return _compile()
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
    inputs = options.record_input
    if options.headless or options.screenshot or options.record:
        pictured = headless.simulate(demo, steps, options.screenshot, options.record, inputs)
        return 0 if pictured else 1
    try:
        quicksave = f"carom-{name}.save"
        with Session(
            demo.build, rewinds=True, quicksave=quicksave, record=inputs, demo=name
        ) as session:
            play(session, f"carom: {name}", Keys(), options.steps)
    except NoWindowError as error:
        if inputs:
            print(f"carom: {error.reason} There is no input to record.", file=sys.stderr)
            return 1
        print(f"carom: {error.reason} Running {name} headless instead.", file=sys.stderr)
        picture = headless.default_picture(name)
        if os.environ.get("DISPLAY"):
            _rerun_without_display(name, f"--steps={steps}", f"--screenshot={picture}")
        else:
            headless.simulate(demo, steps, screenshot=picture)
    return 0


def _new(folder: Path) -> int:
    starter.write(folder)
    print(
        f"Wrote {' and '.join(starter.FILES)} in {folder}. To play, and to test:\n\n"
        f"  cd {shlex.quote(str(folder))}\n  python main.py\n"
        "  python -m pytest    # after pip install pytest"
    )
    return 0


def _compile() -> int:
    prepare(ENTRIES)
    print(f"All {len(ENTRIES)} kernels are in {ENTRIES[0].folder.parent}")
    return 0


def _replay(options: argparse.Namespace) -> int:
    recorded = tape.read(options.path)
    with Scenes(_builder(options.game or _demo_of(recorded))) as scenes:
        player = Player(scenes, recorded)
        try:
            in_window = not options.headless and _watched(player, f"carom: {options.path.name}")
            while not (in_window or player.finished or player.differs_at is not None):
                player.step()
        except Exception:
            print(f"carom: the game failed at step {player.steps:,}.", file=sys.stderr)
            if player.differs_at is not None:
                print(player.verdict(), file=sys.stderr)
            raise
    print(player.verdict())
    return 0 if player.differs_at is None else 1


def _watched(player: Player, title: str) -> bool:
    try:
        watch(player, title)
    except NoWindowError as error:
        print(f"carom: {error.reason} Replaying headless instead.", file=sys.stderr)
        return False
    return True


def _demo_of(recorded: tape.Tape) -> str:
    """A file can choose among the bundled demos, and can name nothing else."""
    if recorded.demo not in DEMOS:
        raise BadValueError(
            "This is not a recording of a bundled demo. Name the function that builds its world, "
            "as in --game main:build."
        )
    return f"carom.demos.{recorded.demo}:build"


def _builder(game: str) -> Callable[[], World]:
    module, name = game.split(":")
    if not module.startswith("carom."):
        sys.path.insert(0, os.getcwd())  # as `python -m` does
    try:
        build = getattr(import_module(module), name, None)
    except ModuleNotFoundError as error:
        raise BadValueError(f"{error}. Replay from the folder that the game is in.") from error
    if not callable(build):
        raise BadValueError(f"The module {module} has no function named {name!r}.")
    return cast(Callable[[], World], build)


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
    demo.add_argument(
        "--record-input", type=Path, metavar="FILE", help="record the play, for carom replay"
    )
    parser.set_defaults(**vars(demo.parse_args([])))  # a bare `carom` is a bare `carom demo`
    _add_view_arguments(commands.add_parser("view", help="look around a Tiled or LDtk level"))
    _add_replay_arguments(commands.add_parser("replay", help="play a recording back, and check it"))
    new = commands.add_parser("new", help="start a game of your own, with a test")
    new.add_argument("folder", type=Path, metavar="DIR", help="made if need be; no file is lost")
    commands.add_parser("compile", help="compile every kernel now, so that no game has to wait")
    return parser


def _add_replay_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="FILE", help="made by --record-input or run")
    parser.add_argument(
        "--game",
        type=_game_name,
        metavar="MODULE:FUNCTION",
        help="what builds the first scene, such as main:menu; not needed for a demo",
    )
    parser.add_argument("--headless", action="store_true", help="at full speed, with no window")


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


def _game_name(text: str) -> str:
    module, _, name = text.partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), name)):
        raise argparse.ArgumentTypeError(f"must be like main:build, not {text!r}")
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
