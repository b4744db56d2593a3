"""The course of one run: set up the evaluator, search, confirm the best point, and report."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from herdlab.calling.backends import Backend, InProcess
from herdlab.calling.dispatch import Dispatcher
from herdlab.calling.fingerprint import digest
from herdlab.calling.journal import Journal
from herdlab.checking import check_quickly
from herdlab.confirmation import fresh_samples, with_full_value, with_samples
from herdlab.core.clock import Clock, Timer
from herdlab.core.component import Algorithm
from herdlab.core.evaluation_cache import with_cache
from herdlab.core.evaluator import Evaluator
from herdlab.core.function import UserFunction
from herdlab.core.limits import UNLIMITED
from herdlab.core.objective import Objective
from herdlab.core.parameters import ParameterError
from herdlab.problems.parts.function import as_function
from herdlab.result import Result
from herdlab.settings import Settings, check_combination
from herdlab.transforms.encoding import encoded
from herdlab.transforms.mask import masked
from herdlab.transforms.shift import shifted
from herdlab.users.seeding import seeded


@dataclass(eq=False)
class Run:
    """One algorithm on one problem, from one seed. `complete` carries it out."""

    problem: Objective
    algorithm: Algorithm
    settings: Settings
    seed: int
    progress: Callable[[int, float], None] | None = None
    workers: int | Executor | None = None
    journal: Path | None = None
    only_if_slow: bool = False  # keep the journal only if the function is slow
    backend: Backend | None = None  # gives the values, in place of the problem's function

    def __post_init__(self) -> None:
        check_combination(self.problem.kind, self.algorithm, self.settings)
        self._target = self.settings.target_value(self.problem)
        self._start = self.settings.start_point(self.problem)
        self._parallel = self.workers not in (None, 1)
        function = self.problem.function
        if self._parallel and function and function.vectorized and function.takes_rng:
            cause = "a vectorized function's rng would depend on how the workers share the rows"
            raise ParameterError(f"{cause}: leave out workers or vectorized", "workers")
        self._evaluator: Evaluator | None = None
        self._dispatcher: Dispatcher | None = None

    def complete(self) -> Result:
        """Make the run. Any exception that ends it early carries the best so far, as `result`."""
        try:
            with ExitStack() as stack:
                if not (self.problem.built_in and self.algorithm.built_in):
                    stack.enter_context(seeded(self.seed))
                evaluator = self._set_up(stack)
                evaluator.run_search(self.algorithm.search, not self.algorithm.scores_start)
                return self._confirmed(evaluator)
        except BaseException as error:
            with suppress(AttributeError):  # an exception may be frozen
                error.result = self.so_far()  # type: ignore[attr-defined]
            raise

    def so_far(self) -> Result | None:
        """The best until now, or None before the first value."""
        if not (evaluator := self._evaluator):
            return None
        tally = evaluator.tally
        value, point = tally.sense * tally.best_score, self._searched.decode(tally.best)
        trace, evaluations = evaluator.trace(), tally.evaluations
        for other, x in self._dispatcher.uncounted() if self._dispatcher else []:
            evaluations += 1
            if math.isnan(value) or (tally.sense * (other - value) > 0 and not evaluator.noisy):
                value, point = other, x.astype(point.dtype)
                trace = np.vstack([trace, [evaluations, value]])
        if math.isnan(value):
            return None
        return Result(
            x=self.problem.presented(point),
            point=point,
            value=value,
            evaluations=evaluations,
            generations=max(tally.generations - 1, 0),
            trace=trace,
            records=evaluator.recorder.records(),
            noisy=bool(self.problem.noisy),
            failures=evaluator.failures,
            repeatable=self.settings.seconds is None,
        )

    def _set_up(self, stack: ExitStack) -> Evaluator:
        settings, problem, clock = self.settings, self.problem, Clock()
        if settings.seconds or self.journal:
            stack.enter_context(clock.without_compilation())
        averaged = problem.noisy and settings.noise and settings.noise.span > 1
        journaled = self.journal and (problem.function or not self.only_if_slow)
        # Workers, journals and averaging all act on calls of a Python function.
        if not problem.function and (self._parallel or journaled or averaged):
            problem = as_function(problem)
        inner = problem
        if problem.function:
            dispatcher = self._dispatcher = Dispatcher(problem, self._backend(problem.function))
            stack.callback(dispatcher.close)
            state = dispatcher.state
            inner = replace(problem, new_state=lambda: state)
        self._searched = self._transformed(inner)
        evaluator = self._evaluator = self._new_evaluator(clock)
        stack.callback(evaluator.close)
        evaluator.shown = problem.shown
        if not (problem.built_in or problem.function or problem.noisy):
            evaluator.before_flips = partial(check_quickly, problem)
            if self.algorithm.small_steps and problem.cheap_flips:
                evaluator.before_flips()
        if problem.function:
            dispatcher.connect(evaluator, self._searched.decode)
            if self._parallel or problem.function.vectorized:
                dispatcher.warn_of_single_points = type(self.algorithm).__name__
            if self.journal:
                code = None if self.backend else problem.function.with_arguments
                journal = Journal(self.journal, self._identity(problem), code, problem, clock)
                dispatcher.use_journal(journal, self.only_if_slow)
        return evaluator

    def _backend(self, function: UserFunction) -> Backend:
        if self._parallel and self.workers:
            from herdlab.calling.workers import Workers  # here, as loky is slow to import

            ahead = not (self.journal or self.settings.seconds)
            return Workers(self.workers, function, self.seed, ahead)
        return self.backend or InProcess(function, self.seed, not self.algorithm.built_in)

    def _transformed(self, objective: Objective) -> Objective:
        if self.algorithm.small_steps:
            objective = with_cache(objective)
        if self.settings.mask:
            objective = (masked if objective.kind == "bits" else shifted)(objective, self.seed)
        if encoding := self.settings.encoding:
            objective = encoded(objective, encoding.name == "gray", encoding.bits)
        return objective

    def _new_evaluator(self, clock: Clock) -> Evaluator:
        settings, searched = self.settings, self._searched
        budget, samples = settings.budget, partial(fresh_samples, self.problem)
        reserved = min(samples(budget), budget - 1) if budget else 0
        if budget and self.problem.noisy:  # a large reserve, which schedules must not plan with
            budget, reserved = budget - reserved, 0
        return Evaluator(
            searched,
            self.seed,
            budget,
            settings.generations,
            self._target,
            record=settings.record,
            progress=self.progress,
            start=None if self._start is None else searched.checked(searched.encode(self._start)),
            timer=Timer(settings.seconds, clock, samples) if settings.seconds else None,
            reserved=reserved,
            tolerant=settings.on_failure == "worst",
            leaves_box=self.algorithm.leaves_box,
            **(dict(settings.noise) if settings.noise else {}),
        )

    def _identity(self, problem: Objective) -> dict[str, Any]:
        """What a journal must agree with. Probes and the handling of failures may change."""
        assert problem.function
        function, settings = problem.function, self.settings
        parts = {
            "algorithm": type(self.algorithm).__name__,
            "seed": self.seed,
            "n": problem.n,
            "maximize": problem.maximize,
            "noisy": problem.noisy,
            "bounds": problem.bounds and digest(np.array(problem.bounds)),
            "variables": function.variables,
        }
        plain = str | int | float | None
        # Other arguments may change as the function works, so they are left to its fingerprint.
        arguments = [*enumerate(function.positional), *function.keywords.items()]
        parts |= {f"args.{key}": value for key, value in arguments if isinstance(value, plain)}
        parts |= dict(self.algorithm) | settings.model_dump(exclude={"record", "on_failure"})
        return {key: v if isinstance(v, plain) else digest(v) for key, v in parts.items()}

    def _confirmed(self, evaluator: Evaluator) -> Result:
        """The search's result, with its value confirmed by further evaluations where needed."""
        tally, dispatcher = evaluator.tally, self._dispatcher
        if dispatcher:
            dispatcher.end_search()
        if not tally.evaluations:
            raise ValueError("the algorithm returned without evaluating a point")
        if evaluator.failures >= tally.evaluations:
            first = dispatcher and dispatcher.first_failure
            raise ValueError(f"every evaluation failed, the first with {first or 'NaN'}")
        if not self.algorithm.built_in:
            self._searched.checked(tally.best)
        problem, budget = self.problem, self.settings.budget
        size = budget if budget and not evaluator.timer else tally.evaluations
        count = min(fresh_samples(problem, size), (budget or UNLIMITED) - tally.evaluations)
        samples, result = evaluator.resample(count), self.so_far()
        assert result
        if tally.problem.has_increments() and not problem.noisy:
            full = samples[0] if samples else evaluator.full_value(tally.best)
            return with_full_value(result, full, problem)
        return with_samples(result, samples, problem)
