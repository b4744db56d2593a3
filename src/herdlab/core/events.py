"""Why the tally calls the Python half of the evaluator."""

PACE = 0  # it is time to look at the clock
GENERATION = 1  # one has ended that is to be recorded, or is the last
TRACE = 2  # its buffer is full, or has reached the target
ANNOUNCEMENT = 3  # with the address, number and width of rows that will be scored next
FIRST_FLIP = 4
NAN = 5  # with the place of the point
OUTSIDE = 6  # of the box
