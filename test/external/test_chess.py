"""Chess held to outside referees: python-chess, pgn-extract and Debian's Stockfish."""

import json
import random
import shutil
import subprocess
import time
from pathlib import Path

import chess
import chess.engine
import chess.pgn
import pytest

SODA = ["node", str(Path(__file__).parents[2] / "dist/cli/main.js")]


def program(name):
    path = shutil.which(name) or shutil.which(name, path="/usr/games")
    assert path, f"{name} is not installed"
    return path


def referee(pgn):
    """pgn-extract exits with 0 whatever it finds: its complaints and count are the verdict."""
    result = subprocess.run([program("pgn-extract"), "-s", pgn], capture_output=True, text=True)
    return result.stderr, result.stdout.count("[Event ")


@pytest.mark.parametrize(
    "flags",
    [
        "--policy random --games 6 --color both --nodes 500",
        "--policy random --opponent random --games 6",
        "--policy solver --analysis-nodes 3000 --games 2 --engine {stockfish} --elo 1350",
        "--policy random --games 2 --engine {stockfish} --skill 0 --depth 1 --openings {book}",
        "--model soda-nano-maze --games 2 --max-tokens 5 --color both",
        "--model soda-nano-maze --guard constrained --max-tokens 20 --games 1 --max-plies 20",
    ],
)
def test_games_are_valid_and_end_as_recorded(tmp_path, flags):
    book = tmp_path / "book.epd"
    book.write_text("r3k2r/pppp4/8/8/8/8/4PPPP/R3K2R b KQkq - 3 20\n4k3/pp6/8/8/8/8/6PP/4K3 w - -")
    flags = flags.format(stockfish=program("stockfish"), book=book).split()
    run = tmp_path / "run"
    subprocess.run([*SODA, "chess", *flags, "--no-baseline", "--out", run], check=True)
    episodes = [json.loads(line) for line in (run / "episodes.jsonl").read_text().splitlines()]
    assert len(episodes) == int(flags[flags.index("--games") + 1])
    assert referee(run / "games.pgn") == ("", len(episodes))
    with (run / "games.pgn").open() as file:
        for episode in episodes:
            game = chess.pgn.read_game(file)
            assert game.errors == []
            assert [move.uci() for move in game.mainline_moves()] == episode["moves"]
            board = game.board()
            for move in game.mainline_moves():
                assert not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves())
                board.push(move)
            if board.is_game_over():
                expected = (board.result(), "normal")
            elif board.is_repetition() or board.is_fifty_moves():
                expected = ("1/2-1/2", "normal")
            elif episode["outcome"] == "draw":
                expected = ("1/2-1/2", "adjudication")
            else:
                expected = ("0-1" if episode["color"] == "white" else "1-0", "rules infraction")
            assert (game.headers["Result"], game.headers["Termination"]) == expected


def test_the_referee_catches_an_illegal_game(tmp_path):
    (tmp_path / "bad.pgn").write_text('[Event "x"]\n\n1. e5 *\n')
    complaints, games = referee(tmp_path / "bad.pgn")
    assert complaints
    assert games == 0


def test_elo_is_checked_against_what_this_engine_announces():
    flags = ["--engine", program("stockfish"), "--elo", "1000"]
    result = subprocess.run([*SODA, "chess", *flags], capture_output=True, text=True)
    assert result.returncode == 2
    assert " takes 13" in result.stderr


def test_python_chess_finds_the_bundled_model_and_it_takes_a_free_queen():
    with chess.engine.SimpleEngine.popen_uci([*SODA, "uci"], timeout=60) as engine:
        assert "soda-mini-chess" in engine.id["name"]
        # lichess-bot's defaults. python-chess raises on an option that was not declared.
        engine.configure({"Move Overhead": 100, "Threads": 4, "Hash": 512})
        engine.configure({"SyzygyPath": "./syzygy/", "UCI_ShowWDL": True})
        engine.configure({"Threads": 1})  # several threads crawl on a busy machine
        board = chess.Board("rnb1kbnr/pppp1ppp/8/4p3/4P2q/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 3")
        played = engine.play(board, chess.engine.Limit(time=20), info=chess.engine.INFO_ALL)
        assert played.move.uci() == "f3h4"
        assert played.info["pv"] == [played.move]
        assert "time" in played.info


def test_python_chess_plays_any_model_on_a_clock():
    """python-chess raises on an illegal move. The maze model knows nothing of chess."""
    rng = random.Random(1)
    board = chess.Board()
    clock = 10.0
    command = [*SODA, "uci", "--model", "soda-nano-maze"]
    with chess.engine.SimpleEngine.popen_uci(command, timeout=60) as engine:
        while not board.is_game_over() and board.fullmove_number <= 30:
            since = time.monotonic()
            limit = chess.engine.Limit(white_clock=clock, black_clock=clock)
            board.push(engine.play(board, limit, ponder=True).move)
            clock -= time.monotonic() - since
            assert clock > 0
            if not board.is_game_over():
                board.push(rng.choice(list(board.legal_moves)))
        with engine.analysis(chess.Board()) as analysis:
            analysis.stop()
            assert analysis.wait().move in chess.Board().legal_moves
