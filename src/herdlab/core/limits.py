"""How large a problem, an array and a run may be."""

MAX_VARIABLES = 10_000_000
MAX_COUNT = 1_000_000_000  # for parameters that count something, such as a population
MAX_BYTES = 2 * 2**30
UNLIMITED = 2**62  # evaluations or generations


def check_size(what: str, size: int) -> None:
    """Refuse `size` bytes before they are allocated, if that is past the limit."""
    if size > MAX_BYTES:
        raise ValueError(
            f"{what} would take {size / 2**30:,.1f} GiB of memory; "
            f"the limit is {MAX_BYTES // 2**30} GiB"
        )
