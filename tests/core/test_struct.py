"""`Struct` builds on numba's internals: an upgrade that moves them should fail here."""

import copy
import gc
import pickle
import weakref
from typing import ClassVar

import cloudpickle
import numba
import numpy as np
import pytest

import herdlab
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.struct import Constant, Struct


class Account(Struct):
    kind: ClassVar[str] = "no field"
    count: int
    rate: float = 0.5
    closed: bool
    amounts: np.ndarray

    @kernel
    def step(self):
        return self.count

    @kernel
    def add(self, amount):
        self.amounts[self.step()] += amount * self.rate
        self.count += 1
        self.closed = self.count == len(self.amounts)

    @kernel
    def tail(self):
        return self.amounts[1:]


class Backwards(Account):
    @kernel
    def step(self):
        return len(self.amounts) - 1 - self.count


class Bank(Struct):
    account: Account
    table: np.ndarray
    width: Constant

    @kernel
    def pay(self, row):
        self.account.add(self.table[row, self.width - 1])


def bank(account=Account):
    return Bank(account=account(amounts=np.zeros(2)), table=np.arange(6).reshape(2, 3), width=3)


def test_python_and_kernels_share_every_kind_of_field():
    shared = bank()
    account = shared.account
    assert (account.count, account.rate, account.closed) == (0, 0.5, False)
    shared.pay(1)
    account.rate = 3
    shared.table[0] += 5
    shared.table += 1
    shared.pay(0)
    assert (account.amounts.tolist(), account.count, account.closed) == ([2.5, 24], 2, True)


def test_an_inherited_kernel_calls_the_method_that_overrides():
    shared = bank(Backwards)
    numba.njit(lambda bank: bank.pay(1))(shared)
    assert shared.account.amounts.tolist() == [0, 2.5]


@pytest.mark.parametrize("dtype", [np.bool_, np.uint8, np.int32, np.float32, np.complex128])
def test_rows_have_their_strides(dtype):
    table = (np.arange(15).reshape(3, 5) % 4).astype(dtype)
    shared = Bank(account=Account(amounts=np.zeros(1)), table=table, width=np.int64(5))
    assert numba.njit(lambda bank: bank.table[2])(shared).tolist() == table[2].tolist()


def test_a_returned_view_keeps_its_array_alive_and_no_longer():
    amounts = np.arange(4.0)
    alive, tail = weakref.ref(amounts), Account(amounts=amounts).tail()
    del amounts
    gc.collect()
    assert alive() is not None and tail.tolist() == [1, 2, 3]
    del tail
    assert alive() is None


def test_an_array_that_kernels_refer_to_cannot_be_replaced():
    account = Account(amounts=np.zeros(2))
    with pytest.raises(AttributeError, match="amounts cannot be replaced; assign to its elements"):
        account.amounts = np.ones(2)
    with pytest.raises(AttributeError):
        del account.amounts
    with pytest.raises(TypeError, match="initialised already"):
        account.__init__(amounts=np.ones(2))

    @numba.njit
    def replace(account):
        account.amounts = np.ones(2)

    with pytest.raises(numba.TypingError, match="amounts cannot be replaced"):
        replace(account)
    account.add(4)
    assert account.amounts.tolist() == [2, 0]


def test_a_read_only_array_is_read_and_never_written():
    account = Account(amounts=np.frombuffer(bytes(16)))
    assert account.tail().tolist() == [0]
    with pytest.raises(numba.TypingError, match="readonly"):
        account.add(1)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"amounts": None}, "Account.amounts needs a value"),
        ({"amounts": [1.0]}, "Account.amounts is a list: give an array"),
        ({"amounts": np.zeros(4)[::2]}, "C-ordered"),
        ({"amounts": np.zeros((2, 3)).T}, "C-ordered"),
        ({"amounts": np.zeros((1, 1, 1))}, "one or two dimensions"),
        ({"amounts": np.zeros(2, object)}, "native numbers, not object"),
        ({"amounts": np.zeros(2, np.dtype(float).newbyteorder())}, "native numbers"),
        ({"cuont": 1}, "Account has no field 'cuont'"),
        ({"count": 2.5}, "cannot hold 2.5"),
        ({"count": 2**63}, "cannot hold"),
    ],
)
def test_what_a_kernel_would_misread_is_refused(values, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Account(**{"amounts": np.zeros(2)} | values)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_has_memory_of_its_own(clone):
    original, random = bank(), Random(1, "search")
    original.pay(1)
    original.note = random.word()
    other, twin = clone((original, random))
    other.pay(0)
    assert original.account.amounts.tolist() == [2.5, 0]
    assert (other.account.amounts.tolist(), other.note) == ([2.5, 1], original.note)
    assert [twin.word() for _ in range(200)] == [random.word() for _ in range(200)]


def test_a_class_without_a_file_is_pickled_with_its_kernels():
    class Counter(Struct):
        count: int = 4

        @kernel
        def next(self):
            self.count += 1
            return self.count

    counter = Counter()
    counter.next()
    assert pickle.loads(cloudpickle.dumps(counter)).next() == 6


def test_a_struct_that_holds_addresses_is_never_copied():
    with pytest.raises(TypeError, match="a Tally cannot be copied"):
        copy.copy(herdlab.Evaluator(herdlab.problem("onemax"), seed=0).tally)
