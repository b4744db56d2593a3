"""The parts of cma_es and hea_real, against NumPy, SciPy and the formulas."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg, stats

from herdlab.algorithms.parts import elementary
from herdlab.algorithms.parts.strategy.blocks import BlockAlgebra
from herdlab.algorithms.parts.strategy.gaussian import Gaussian, Rates
from herdlab.algorithms.parts.strategy.quadratic_model import QuadraticModel
from herdlab.algorithms.parts.strategy.samplers import Herded, Independent
from herdlab.algorithms.parts.strategy.stopping import Stopping
from herdlab.core.random import Random

SHAPES = [(1, 16), (2, 16), (10, 16), (16, 16), (17, 32), (40, 48), (35, 16), (70, 32)]


def dense(blocks, matrix):
    n, width = blocks.n, blocks.width
    return linalg.block_diag(*(matrix[k : k + width, : n - k] for k in range(0, n, width)))


def compact(blocks, full):
    matrix = blocks.matrix()
    for k in range(0, blocks.n, blocks.width):
        block = full[k : k + blocks.width, k : k + blocks.width]
        matrix[k : k + len(block), : len(block)] = block
    return matrix


def close(a, b, tolerance=1e-4):
    return np.allclose(a, b, rtol=tolerance, atol=tolerance)


def generations(sampler, size, count):
    samples = sampler.blocks.vectors(size)
    for _ in range(count):
        sampler.sample(samples)
        yield samples[:, : sampler.blocks.n].astype(float)


@given(x=st.floats(-1, 1), y=st.floats(1e-300, 1e300))
def test_exp_and_log_are_the_c_librarys(x, y):
    assert elementary.exp(x) == pytest.approx(math.exp(x), rel=1e-10)
    assert elementary.log(y) == pytest.approx(math.log(y), abs=1e-10)


def test_draws_are_independent_and_normal():
    draws = np.vstack(list(generations(Independent(BlockAlgebra(23, 32), Random(0, "")), 10, 1000)))
    assert stats.kstest(draws.ravel(), "norm").pvalue > 0.01
    for values in draws, draws**2:
        assert np.abs(np.corrcoef(values.T) - np.eye(23)).max() < 0.045


@settings(max_examples=30, deadline=None)
@given(shape=st.sampled_from(SHAPES), seed=st.integers(0, 99))
def test_block_algebra_is_numpys(shape, seed):
    blocks, rng, n = BlockAlgebra(*shape), np.random.default_rng(seed), shape[0]
    noise = rng.normal(size=(n, 3 * n))
    matrix = compact(blocks, noise @ noise.T / (3 * n) + np.eye(n) / 2)
    full, upper, inverse = dense(blocks, matrix), blocks.matrix(), blocks.matrix()
    blocks.factor(upper, matrix)
    blocks.invert(inverse, upper)
    factor = linalg.cholesky(full)
    assert close(dense(blocks, upper), factor)
    assert close(dense(blocks, inverse), linalg.inv(factor))

    x, product = blocks.vector(), blocks.vector()
    x[:n] = rng.normal(size=n)
    for stored, expected, triangular in (matrix, full, False), (upper, factor, True):
        blocks.multiply(product, x, stored, triangular)
        assert close(product[:n], x[:n] @ expected)
        assert not product[n:].any()
    blocks.compose(matrix, upper, matrix)
    blocks.transpose(matrix)
    blocks.add_outer(matrix, 0.5, x)
    expected = compact(blocks, (factor @ full).T + 0.5 * np.outer(x[:n], x[:n]))
    assert close(matrix, expected)


@pytest.mark.parametrize(("n", "size"), [(2, 6), (10, 10), (10, 80), (40, 15), (33, 7)])
def test_updates_follow_hansens_formulas(n, size):
    """In the coordinates of x, as the tutorial has them, with pycma's c_σ and c_μ."""
    raw = math.log((size + 1) / 2) - np.log(np.arange(1, size + 1))
    good, bad = raw[: size // 2], raw[size // 2 :]
    mu, bad_mu = (w.sum() ** 2 / (w @ w) for w in (good, bad))
    c_1, c_mu = 2 / ((n + 1.3) ** 2 + mu), 2 * (0.25 + mu + 1 / mu - 2) / ((n + 2) ** 2 + mu)
    c_c, c_s = (4 + mu / n) / (n + 4 + 2 * mu / n), (mu + 2) / (n + mu + 3)
    d_s = 1 + 2 * max(0, math.sqrt((mu - 1) / (n + 1)) - 1) + c_s
    negative = min(1 + c_1 / c_mu, 1 + 2 * bad_mu / (mu + 2), (1 - c_1 - c_mu) / (n * c_mu))
    w = np.r_[good / good.sum(), -negative * bad / bad.sum()]
    chi = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))

    blocks, rng = BlockAlgebra(n, n), np.random.default_rng(n)
    gaussian, samples = Gaussian(blocks, 1.0, size, Rates()), blocks.vectors(size)
    covariance, p_s, p_c, stalls = np.eye(n), np.zeros(n), np.zeros(n), set()
    for generation in range(1, 13):
        samples[:, :n] = rng.normal(size=(size, n)) + 1.5 * (generation > 9)
        shape = dense(blocks, gaussian.shape)
        order = np.argsort((samples[:, :n] @ shape) ** 2 @ np.arange(1, n + 1)).astype(np.uint32)
        z = samples[order, :n].astype(float)
        y, parents = z @ shape, np.maximum(w, 0)
        p_s = (1 - c_s) * p_s + math.sqrt(c_s * (2 - c_s) * mu) * parents @ z
        length = np.linalg.norm(p_s) / chi
        h = length / math.sqrt(1 - (1 - c_s) ** (2 * generation)) < 1.4 + 2 / (n + 1)
        p_c = (1 - c_c) * p_c + h * math.sqrt(c_c * (2 - c_c) * mu) * parents @ y
        rescaled = w * np.where(w < 0, n / (z**2).sum(1), 1)
        covariance *= 1 + c_1 * (1 - h) * c_c * (2 - c_c) - c_1 - c_mu * w.sum()
        covariance += c_1 * np.outer(p_c, p_c) + c_mu * (y.T * rescaled) @ y
        stalls.add(h)

        gaussian.learn(samples, order)
        gaussian.locate(gaussian.step)
        assert close(gaussian.offset[:n], parents @ y)
        assert close(gaussian.growth, math.exp(min(c_s / d_s * (length - 1), 1)))
        if generation % 2 == 0:
            gaussian.reshape()
            shape = dense(blocks, gaussian.shape)
            assert close(shape.T @ shape, covariance)
            assert close(gaussian.deviations[:n], np.sqrt(covariance.diagonal()))
    assert True in stalls
    assert False in stalls or n == 2


def test_a_start_ends_after_two_generations_in_a_row_that_mostly_tie():
    stopping = Stopping(n=10, size=10, noisy=False, record=-math.inf, give_up_share=0)
    for lower_quartile, over in (1, False), (0, False), (1, False), (1, True):
        stopping.observe(1.0, 1.0, float(lower_quartile), 0.1)
        assert stopping.over == over


@pytest.mark.parametrize(("n", "block"), [(3, 16), (10, 16), (20, 32), (35, 16)])
def test_each_herded_sign_is_the_greedy_one(n, block):
    blocks, rng = BlockAlgebra(n, block), np.random.default_rng(0)
    herd, z = Herded(blocks, Random(0, "search"), pull=3, memory=0.9), blocks.vector()
    earlier = next(generations(herd, 5, 1))
    singles, pairs = -earlier.sum(0), dense(blocks, compact(blocks, -earlier.T @ earlier))
    z[:n] = draw = rng.normal(size=n).astype(np.float32)
    herd.decide(z)
    assert (np.abs(z[:n]) == np.abs(draw)).all()
    for turn, i in enumerate(herd.order):
        decided = herd.order[:turn]
        assert z[i] * (3 * singles[i] + pairs[i, decided] @ z[decided]) > 0


def test_herded_moments_converge_as_one_over_t_and_independent_ones_as_its_root():
    n, times = 10, [100, 1000, 10_000, 100_000]
    blocks, random = BlockAlgebra(n, n), Random(0, "search")

    def slopes(sampler):
        z = next(generations(sampler, times[-1], 1))
        means = [np.linalg.norm(z[:t].mean(0)) for t in times]
        pairs = [np.linalg.norm(np.triu(z[:t].T @ z[:t] / t, 1)) for t in times]
        assert (z**2).mean(0) == pytest.approx(1, abs=0.02)
        return np.polyfit(np.log(times), np.log([means, pairs]).T, 1)[0]

    assert slopes(Herded(blocks, random, pull=3, memory=1)) == pytest.approx([-1, -1], abs=0.12)
    assert slopes(Independent(blocks, random)) == pytest.approx([-0.5, -0.5], abs=0.12)


@pytest.mark.parametrize(("n", "block"), [(3, 16), (6, 16), (18, 16)])
def test_the_model_learns_a_quadratic_while_its_coordinates_change(n, block):
    blocks, random, rng, size = (
        BlockAlgebra(n, block),
        Random(0, "search"),
        np.random.default_rng(1),
        12,
    )
    root = rng.normal(size=(n, n))
    hessian = dense(blocks, compact(blocks, root @ root.T / n + np.eye(n)))
    optimum, mean = rng.normal(size=n) / 2, np.zeros(n)
    gaussian, samples = Gaussian(blocks, 1.0, size, Rates()), blocks.vectors(size)
    model, sampler = QuadraticModel(blocks, random, size), Independent(blocks, random)
    for _ in range(10 * n):
        sampler.sample(samples)
        shape = gaussian.sigma * dense(blocks, gaussian.shape)
        apart = mean + samples[:, :n] @ shape - optimum
        scores = -1e50 * (7 + (apart @ hessian * apart).sum(1) / 2)
        gaussian.learn(samples, np.argsort(-scores).astype(np.uint32))
        gaussian.growth = rng.uniform(0.95, 1.05)
        model.learn(samples, scores, gaussian)
        mean += gaussian.step[:n] @ shape
        gaussian.sigma *= gaussian.growth
        gaussian.reshape()
        model.reshape(gaussian)
    shape = dense(blocks, gaussian.shape)
    expected = 1e50 * shape @ hessian @ shape.T / model.unit
    assert close(dense(blocks, model.curvature) / expected.max(), expected / expected.max(), 0.01)
    model.propose(samples[0])
    assert close(samples[0, :n], linalg.solve(shape.T, optimum - mean), 0.02)
    assert model.error < 1e-3
