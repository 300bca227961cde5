"""The sizes past which Flatout refuses. docs/model.md states them."""

MODEL_BYTES = 1_000_000
MODEL_DEPTH = 12
CHANGED_DURATIONS = 5_000_000  # each change hands the engine its empirical lists again
STATIONS = 64
KINDS = 64
POOLS = 64
SERVERS = 10_000
TICKETS_AT_ONCE = 1_000_000
NAME_LENGTH = 100
HORIZON_DAYS = 3653  # ten years, whichever way the leap days fall
EVENTS = 20_000_000
EVENTS_IN_PAGE = 3_000_000
IMPORT_BYTES = 500_000_000  # after decompression
IMPORT_BYTES_IN_PAGE = 100_000_000
IMPORT_ROWS = 5_000_000  # each takes about 400 bytes on its way to the log, however short it is
IMPORT_ROWS_IN_PAGE = 1_000_000
IMPORT_LINES = 20_000_000
IMPORT_COLUMNS = 16_384  # as many as a spreadsheet has
RUNS = 1_000_000
VALUES_KEPT = 125_000_000  # runs × metrics × variants, at 8 bytes each
OPTIONS = 6
SWEEP_POINTS = 2_500
SEED = 2**53 - 1  # the largest that JSON and JavaScript hold exactly
REPOSITORIES = 20
FETCHED_PULLS = 20_000
FETCHED_RUNS = 10_000
