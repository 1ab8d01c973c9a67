"""The calling convention: the words of a thread's context, and the bits of a status.

Every compiled function takes the context's address, and returns a status that is 0 if all is well.
"""

FREE = 0  # the arena's first free byte
ARENA, ARENA_END = 1, 2
STOP = 3  # the address of the byte that asks the thread to stop
DEEPEST = 4  # how deeply calls may be nested
STACK_FLOOR = 5  # the lowest address at which a recursive call may start
FRAME = 6  # the address of what this sample keeps to itself

# Scratch space. READ and CHANGED have a bit for each place, and the others have a word for each.
MOST_SCRATCH = 32
READ = 7  # whether a sample read the place before storing there
CHANGED = 8  # whether a sample left it changed
STORED = 9  # the last sample to store there, or -1
ADDED = STORED + MOST_SCRATCH  # how much the samples have added, if it is a counter
OWNER = ADDED + MOST_SCRATCH  # the address of the object that has that counter

ROOTS = OWNER + MOST_SCRATCH  # From here on are the globals and other values from outside.

# From its lowest bit up, a status holds: which exception Python raises there, or 0 if that is not
# certain, and then no handler catches it; whether the sample counts as NaN if it is not caught;
# the number of the failure; and the number of the learner's line that it came through, if any.
EXCEPTION_BITS, NAN_BIT, FAILURE_UNIT, LINE_UNIT = 63, 64, 128, 2**32
OUT_OF_STACK = 2 * FAILURE_UNIT
