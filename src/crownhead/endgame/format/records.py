"""The record types through which kernels access the open tables."""

import numpy as np

# The table descriptors in files of format version 2 and version 1.
TABLE_RECORD = np.dtype(
    [
        ("mover", "<i4"),  # the `SideMaterial.code` of each side
        ("other", "<i4"),
        ("other_placement_count", "<i4"),  # this and `width_bits` are arguments of `get_position_index`
        ("width_bits", "<i4"),
        ("index_count", "<i8"),
        ("offsets", "<i8", 2),  # of the WDL and distance streams, relative to this record
        ("sizes", "<i8", 2),  # in bytes; 0 for a distance stream that is not stored
        ("counts", "<i8", 3),  # position counts, indexed by WDL
        ("longest_win", "<i8"),  # in plies, or 0 if none is stored
    ]
)
TABLE_RECORD_V1 = np.dtype(
    [
        ("mover", "<i4"),  # the `SideMaterial.code` of each side
        ("other", "<i4"),
        ("origin", "<i8"),  # index = origin + the dot product of `strides` and the four set ranks
        ("strides", "<i8", 4),
        ("wdl_offset", "<i8"),  # stream offsets are relative to this record
        ("distance_offset", "<i8"),
        ("counts", "<i8", 3),  # position counts, indexed by WDL
        ("longest_win", "<i8"),  # in plies, or 0 if none is stored
    ]
)
PROBE_CONTEXT = np.dtype(
    [
        ("crowning", np.int64),
        ("pieces", np.int64),  # the largest piece count of any open table
        ("directory", np.int64),  # the address of a `DIRECTORY_ENTRY` for each pair of side codes
        ("recent", np.int64),  # the address of the shared value cache, whose words are `key << 8 | value`
        ("page_keys", np.int64),  # with `pages`, the address of a thread-local page cache, or 0
        ("pages", np.int64),
        ("corrupt_record", np.int64),  # the address of a table record that failed its checksum, or 0
    ]
)
DIRECTORY_ENTRY = np.dtype(
    [
        ("record", np.int64),  # the address of the table record, or 0
        ("is_version_1", np.uint8),
        ("is_validated", np.uint8, 2),  # whether each stream's preamble passed its checksum
    ],
    align=True,
)
VALUE_CACHE_BITS = 18
PAGE_BITS = 8
PAGE_CACHE_BITS = 17
