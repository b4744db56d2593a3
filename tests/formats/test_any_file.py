"""What every reader does with files as people save, pack and damage them."""

import gzip
import lzma
import random
import re
import shutil
import tracemalloc
from functools import partial

import numpy as np
import pytest

from herdlab.formats import scanner
from herdlab.formats.dimacs import Clauses, read_clauses
from herdlab.formats.limits import MAX_TEXT_BYTES, InstanceError
from herdlab.formats.pelikan import Landscape, read_landscape
from herdlab.formats.quadratic import read_graph, read_qubo

CNF = "c été\np cnf 3 2\n1 -2 0\nc more\n2 3 -1 0\n"
MARKET = "%%MatrixMarket matrix"
SAMPLES = {
    "cnf": (read_clauses, CNF),
    "wcnf": (read_clauses, "p wcnf 3 3 9\n9 1 -2 0\n2 3 0\n1.5 -1 2 0\n"),
    "wcnf2022": (read_clauses, "c\nh 1 -2 0\n2 3 0\n0 -1 2 0\n"),
    "orlib": (partial(read_qubo, format="orlib", instance=2), "2\n2 1\n1 2 3\n3 1\n1 3 -1\n"),
    "biqmac": (partial(read_qubo, format="biqmac"), "3 2\n1 1 -2\n1 3 4\n"),
    "qbsolv": (partial(read_qubo, format="qbsolv"), "c\np qubo 0 3 1 1\n0 0 -2.5\n0 2 4\n"),
    "rudy": (read_graph, "3 2\n1 2 -1\n2 3 1\n"),
    "unweighted": (read_graph, "3 2\n1 2\n2 3\n"),
    "dimacs": (read_graph, "c a path\np edge 3 2\ne 1 2\ne 2 3\n"),
    "edges": (partial(read_graph, format="edges"), "0 1 -1\n2 1 0.5\n"),
    "ioh": (read_graph, "0\n1 2\n2 3\n"),
    "coo": (read_qubo, "# vartype=BINARY\n0 0 -1.0\n0 2 3.0\n"),
    "dense": (partial(read_qubo, format="dense"), "1 -2\n0 3\n"),
    "matrix_market": (
        read_graph,
        f"{MARKET} coordinate real symmetric\n% é\n3 3 2\n2 1 -1\n3 2 1\n",
    ),
    "matrix_market array": (read_qubo, f"{MARKET} array integer general\n2 2\n1\n0\n-2\n3\n"),
    "nk": (read_landscape, "2 1\n0 1\n1 0\n1 2 3 4\n5 6 7 -8\nOptimum: 9\n"),
}
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", " \n\n\t"),
    "no last newline": str.rstrip,
    "tabs": lambda text: text.replace(" ", "\t"),
    "capitals": str.upper,
    "typeset": lambda text: text.replace(" ", "\xa0").replace("-", "\N{MINUS SIGN}"),
    "dos end mark": lambda text: text + "\x1a",
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip in parts": lambda text: b"".join(gzip.compress(c.encode()) for c in text),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
}
each_format = pytest.mark.parametrize(("read", "text"), SAMPLES.values(), ids=SAMPLES)


@each_format
def test_saved_forms_give_the_clean_result(write, read, text):
    clean = read(write(text))
    for form, save in SAVED.items():
        np.testing.assert_equal(read(write(save(text))), clean, err_msg=form)


@each_format
def test_blocks_change_neither_result_nor_line(write, refused, monkeypatch, read, text):
    clean = read(write(text))
    for block in 1, 7, 16:
        monkeypatch.setattr(scanner, "BLOCK", block)
        np.testing.assert_equal(read(write(text)), clean)
        assert refused(read, text + "x").startswith(f"{len(text.splitlines()) + 1}: ")


@pytest.mark.parametrize(
    "format", sorted(SAMPLES.keys() - {"wcnf2022", "nk", "edges", "ioh", "coo"})
)
def test_a_counted_file_cut_anywhere_is_refused(refused, format):
    read, text = SAMPLES[format]
    # A CNF's last clause need not be closed, and the first digit of a dense matrix is one.
    end = text.index("2 3 -1") + 1 if format == "cnf" else len(text) - 1
    for length in range(3 * (format == "dense"), end):
        assert re.match(r"\d+: ", refused(read, text[:length]))


@pytest.mark.parametrize("word", ["nan", "-inf", "1e999", "1_0", "1,5", "0x1", "1-2", "\x1b[0m"])
def test_only_finite_numbers_pass(refused, word):
    message = refused(read_graph, f"2 1\n\n1 2 {word}")
    assert message.startswith(f"3: expected a finite number, found {word!r}")


@pytest.mark.parametrize("form", ["gzip", "xz"])
def test_damaged_archives_are_refused(refused, form):
    packed = SAVED[form](CNF + "%\n0\n")
    flipped = packed[:-16] + bytes([packed[-16] ^ 0xFF]) + packed[-15:]
    for damaged in flipped, *(packed[:length] for length in range(2, len(packed))):
        assert "the archive is truncated or damaged" in refused(read_clauses, damaged)


def test_what_is_no_instance_file_is_refused(tmp_path, refused):
    with pytest.raises(InstanceError, match=r"absent: cannot be read \(No such file"):
        read_clauses(tmp_path / "absent")
    with pytest.raises(InstanceError, match="not a regular file"):
        read_clauses(tmp_path)
    assert refused(read_clauses, "c\n\n") == "2: the file holds no data"
    (tmp_path / "comment.cnf").write_bytes(f"{CNF}%\n".encode())
    bundle = shutil.make_archive(tmp_path / "bundle", "gztar", tmp_path, "comment.cnf")
    with pytest.raises(InstanceError, match=":1: binary data"):
        read_clauses(bundle)


def peak_memory(action):
    tracemalloc.start()
    try:
        return action(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_an_archive_past_the_limit_is_refused_without_taking_the_memory(refused):
    packed = gzip.compress(b"p cnf 1 1\n") + gzip.compress(b"1 0\n" * 2**18) * (
        MAX_TEXT_BYTES >> 20
    )
    message, peak = peak_memory(lambda: refused(read_clauses, packed))
    assert message == " the text exceeds the limit of 256 MiB"
    assert peak < 2**23


def test_memory_follows_the_file_and_not_its_variables(write):
    text = "p cnf 10000000 50000\n" + "1234567 -7654321 10000000 0\n" * 50_000
    path = write(text)
    clauses, peak = peak_memory(lambda: read_clauses(path))
    assert len(clauses.literals) == 150_000
    assert peak < 10 * len(text)


def assert_safe_for_kernels(result):
    if isinstance(result, Clauses):
        n, starts, literals, weights, hard = result
        assert (starts[0], starts[-1], len(starts)) == (0, len(literals), len(weights) + 1)
        assert (np.diff(starts) >= 0).all() and (weights >= 0).all() and len(hard) == len(weights)
        indices = np.abs(literals) - 1
    elif isinstance(result, Landscape):
        indices, weights, _ = result
        n = len(indices)
        assert weights.shape == (n, 2 ** indices.shape[1])
    else:
        n, rows, columns, weights = result
        indices = np.stack([rows, columns])
        assert len({frozenset(pair) for pair in indices.T}) == len(weights)
    assert n >= 1 and indices.dtype == np.int32 and ((indices >= 0) & (indices < n)).all()
    assert weights.dtype == np.float64 and np.abs(weights).sum() < 2**53


PIECES = [
    *"00123.-ehcp%#_,é\0 \n\r\x0c\u2028",
    *["", "-1", "-0", "0.5", "nan", "1e308", "1e-400", "2147483648", "9" * 400, "Optimum:"],
]


def mutate(text, rng):
    pieces = re.split(r"(\s)", text)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces) + 1)
        pieces[at : at + rng.choice([0, 1, 1, 5])] = [
            rng.choice(rng.choice([PIECES, pieces]) or " ")
        ]
    data = bytearray(rng.choice([bytes] * 8 + [gzip.compress])("".join(pieces).encode()))
    if data and rng.random() < 0.2:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return data


@each_format
@pytest.mark.filterwarnings("error")
def test_fuzzing_gives_only_results_and_clear_errors(write, read, text, rounds=400):
    rng = random.Random(0)
    results = 0
    for _ in range(rounds):
        path = write(mutate(text, rng))
        try:
            assert_safe_for_kernels(read(path))
            results += 1
        except InstanceError as error:
            cause = str(error).removeprefix(str(path))
            assert re.fullmatch(r"(:[1-9]\d*: |: the archive ).{10,400}", cause)
            assert cause.isprintable()
    assert 0 < results < rounds
