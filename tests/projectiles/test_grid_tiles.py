"""TileGrid on its own."""

import copy
import math
import pickle

import numpy as np
import pytest

from carom import CaromError, TileGrid, TileType
from carom.components.tiles.grid import cells_of


def test_rows_are_written_top_first():
    text = """
        #.~
        2
    """
    expected = [[2, 1], [0, 0], [0, 9]]
    assert TileGrid.from_rows(text, legend={"~": 9}).tiles.tolist() == expected
    assert TileGrid.from_rows([[1, 0, 9], [2, 0, 0]]).tiles.tolist() == expected


def test_cells_along_a_negative_direction():
    cells = TileGrid([[0]]).cells_along((0.25, 0.5), (-1.75, -1))
    assert cells == [(0, 0), (-1, 0), (-1, -1), (-2, -1)]


def test_cells_follow_the_tile_size():
    grid = TileGrid([[0]], (10, 4))
    assert grid.cell_at((25, -1)) == (2, -1)
    assert grid.cells_along((5, 1), (5, 9)) == [(0, 0), (0, 1), (0, 2)]


def test_edits_by_cell_slice_and_mask():
    source = np.zeros((3, 2), np.int32)
    grid = TileGrid(source)
    grid[:, -1] = 1
    grid[0, 0] = 4
    grid[grid.tiles == 1] = 2
    assert grid.tiles.tolist() == [[4, 2], [0, 2], [0, 2]]
    assert grid[0, 0] == 4
    assert not source.any()
    with pytest.raises(ValueError, match="read-only"):
        grid[:, 0][1] = 1


def test_the_edit_log_names_cells_until_it_forgets():
    grid = TileGrid(np.zeros((8, 8)))
    start = cells_of(grid).revision
    grid[1, 2] = grid[1, 2] = 1
    grid[6:2:-1, :3] = 1
    assert cells_of(grid).edits_since(start) == [(1, 2, 2, 3), (3, 0, 7, 3)]
    assert cells_of(grid).edits_since(cells_of(grid).revision) == []
    for tile in range(2000):
        grid[0, 0] = tile
    assert cells_of(grid).edits_since(start) is None
    recent = cells_of(grid).revision
    grid.types[1] = TileType(color="red")
    assert cells_of(grid).edits_since(recent) is None


def test_types_carry_colour_and_the_game_s_data():
    loot = object()
    grid = TileGrid([[1]], types={1: TileType(color="red", data=loot)})
    assert (grid.type_of(1).color, grid.type_of(1).data) == ((255, 0, 0, 255), loot)
    assert (grid.type_of(0).solid, grid.type_of(99).solid) == (False, True)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda grid: pickle.loads(pickle.dumps(grid))])
def test_a_copy_is_independent(clone):
    grid = TileGrid([[1]], types={1: TileType(solid=False)})
    other = clone(grid)
    other[0, 0] = 0
    assert (grid[0, 0], other.tiles[0, 0], other.types) == (1, 0, grid.types)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda grid: TileGrid([1, 2]),
        lambda grid: TileGrid([[]]),
        lambda grid: TileGrid([[1], [1, 2]]),
        lambda grid: TileGrid([[math.nan]]),
        lambda grid: TileGrid([[2**32]]),
        lambda grid: TileGrid("##"),
        lambda grid: TileGrid(np.broadcast_to(0, (10**5, 10**5))),
        lambda grid: TileGrid([[1]], 0),
        lambda grid: TileGrid([[1]], types={0: TileType()}),
        lambda grid: TileGrid.from_rows("#?"),
        lambda grid: TileGrid.from_rows(""),
        lambda grid: TileType(color="gren"),
        lambda grid: setattr(grid, "types", {1: TileType(), 2: "red"}),
        lambda grid: grid.__setitem__((-1, 0), 0),
        lambda grid: grid.__setitem__((2, 0), 0),
        lambda grid: grid.__setitem__((0.5, 0), 0),
        lambda grid: grid.__setitem__((0, 0), -1),
        lambda grid: grid.__setitem__((slice(None), 0), [0, 0, 0]),
        lambda grid: grid[0],
        lambda grid: grid.cells_along((0, 0), (1e9, 0)),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(mistake):
    grid = TileGrid([[1, 1], [1, 1]])
    with pytest.raises(CaromError):
        mistake(grid)
    assert grid.tiles.all()
    assert not grid.types
