"""The reasons for which the compiled tally calls back into the evaluator, which is Python."""

CHECKPOINT = 0  # it is time to check the limits and the clock, and to report progress
GENERATION = 1  # a generation has ended that is to be recorded, or that is the last
TRACE = 2  # the trace's buffer is full, or the target is reached
ANNOUNCEMENT = 3  # with the address, number and width of the rows that will be scored next
FIRST_FLIP = 4  # the algorithm begins to use single flips, which must now be compiled
NAN = 5  # a value was NaN; with the place of its point
OUTSIDE = 6  # a point lies outside the box
