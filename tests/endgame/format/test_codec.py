import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from crownhead.endgame.format.codec import GROUP_BYTES, decode_values
from crownhead.endgame.format.encoder import DONT_CARE, encode_values
from crownhead.jit import INT, kernel


def encode_masked(values, mask, code_count):
    """Encode `values`, replacing those where `mask` is 0 with `DONT_CARE`."""
    return encode_values(np.where(mask, values, DONT_CARE).astype(np.uint8), code_count)


@kernel(INT(INT, INT, INT, INT))
def read_values(stream, index, count, output_address):
    return decode_values(stream, index, count, output_address)


@given(
    seed=st.integers(0, 999),
    runs=st.integers(1, 3000),
    longest=st.integers(1, 300),
    values=st.sampled_from([3, 126]),
)
@example(seed=0, runs=3, longest=12_000_000, values=3)
@example(seed=0, runs=200_000, longest=3, values=126)
def test_codec_round_trips_all_stored_values(seed, runs, longest, values):
    rng = np.random.default_rng(seed)
    choices = np.array([*range(values), DONT_CARE], np.uint8)
    original = np.repeat(rng.choice(choices, runs), rng.integers(1, longest + 1, runs))
    mask = (rng.random(original.size) < 0.8).astype(np.uint8)
    stream = np.frombuffer(encode_masked(original, mask, 3 if values == 3 else 1), np.uint8)

    decoded = np.empty_like(original)
    read_values(stream.ctypes.data, 0, original.size, decoded.ctypes.data)
    is_stored = (mask == 1) & (original != DONT_CARE)
    assert (decoded == original)[is_stored].all()
    for index in [0, original.size - 1, *rng.integers(0, original.size, 20).tolist()]:
        assert read_values(stream.ctypes.data, index, 1, 0) == decoded[index]


def test_dont_care_values_add_no_size():
    noise = np.random.default_rng(1).integers(0, 3, 100_000).astype(np.uint8)
    assert len(encode_masked(noise, (noise == 2).astype(np.uint8), 3)) < 100 + GROUP_BYTES
