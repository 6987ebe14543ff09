import pytest
from watched_game import watched_game


@pytest.fixture
def game(tmp_path, monkeypatch):
    with watched_game(tmp_path, monkeypatch) as made:
        yield made
