"""ggml's OpenCL and HIP kernels."""

import numpy as np

from .table import Problem, is_close, launch, normal, small_integers, softmax


@launch("ggml-cl-mul_mm_q4_k_f32_l4_lm*", "^kernel_mul_mm_q4_k", group=(128,))
def multiply_q4_k(random):
    """64 rows of one block each. A block has 256 weights of four bits, and a scale and a minimum for each 32."""
    weights = random.integers(0, 16, (64, 4, 2, 32), np.uint8)
    scales, minima = random.integers(0, 64, (2, 64, 8), np.uint8)
    low = [six[:, :4] | six[:, 4:] >> 4 << 6 for six in (scales, minima)]
    packed_scales = np.hstack([*low, scales[:, 4:] & 15 | minima[:, 4:] << 4])
    factors = random.uniform(0.001, 0.01, (2, 64, 1, 1)).astype(np.float16)
    scaled = factors[0].astype(float) * scales[..., None] * weights.reshape(64, 8, 32)
    matrix = (scaled - factors[1].astype(float) * minima[..., None]).reshape(64, 256)
    inputs, output = normal(random, (64, 256)), np.zeros((64, 64), np.float32)
    buffers = [weights[:, :, 0] | weights[:, :, 1] << 4, packed_scales, *factors, inputs, 0, output, 0]
    return Problem([*buffers, *_product_shape(256)], lambda *found: is_close(found[-1], inputs @ matrix.T, 1e-3))


@launch("ggml-cl-mul_mm_f32_f32_l4_lm*", "^kernel_mul_mm_f32", group=(128,))
def multiply_floats(random):
    matrix, inputs = small_integers(random, (2, 64, 64))
    arguments = [matrix, 0, inputs, 0, np.zeros_like(matrix), 0, *_product_shape(64)]
    return Problem(arguments, lambda *found: np.array_equal(found[-1], inputs @ matrix.T))


def _product_shape(depth):
    """The sizes, strides and broadcasts for one batch with a result of 64 by 64."""
    return depth, 64, 1, 64, 1, depth, depth, 64, 64 * depth, 64 * depth, 64 * 64, 1, 1


@launch("ggml-cl-flash_attn_f16*", "^flash_attn_f16_q1$", group=(64,))
def flash_attention_of_one_query(random):
    query, (keys, values) = normal(random, 64, np.float16), normal(random, (2, 100, 64), np.float16)
    buffers, strides = [query, 0, keys, 0, values, 0, np.zeros_like(query), 0], [128, 0, 0] * 4
    without_bias, without_mask_or_sinks = [0.0, 1.0, 1.0, 1, 0.0, 1], [0, 0, 0, 0, 0, 1, 1, 0, 0]
    arguments = [*buffers, 0.125, 1, len(keys), 0, 1, *strides, *without_bias, *without_mask_or_sinks]
    expected = softmax(keys.astype(float) @ query / 8) @ values
    return Problem(arguments, lambda *found: is_close(found[-1], expected, 1e-3))


@launch("ggml-hip-argsort*", "k_argsort_f32_i32.*order0", group=(256,), dynamic_lds=1024)
def argsort(random):
    values = random.permutation(200).astype(np.float32)
    return Problem(
        [values, np.zeros(200, np.int32), 200, 256], lambda _, found: np.array_equal(found, values.argsort())
    )


_TOKENS = 3


def _recurrence(random, size, count):
    """One head: its sizes, `count` vectors for each token, the state, and room for the outputs and the new state."""
    vectors, state = normal(random, (count, _TOKENS, size)) / 4, normal(random, (size, size))
    return (1, _TOKENS, size, 1), vectors, state, np.zeros((_TOKENS + size, size), np.float32)


def _rwkv6(random, size):
    sizes, vectors, state, output = _recurrence(random, size, 5)
    arguments, rows, bonus = [*sizes, *vectors, state, output], [], vectors[3, 0, :, None]
    for key, value, receptance, _, decay in vectors.transpose(1, 0, 2):
        rows.append(receptance @ (bonus * np.outer(key, value) + state))
        state = decay[:, None] * state + np.outer(key, value)
    return Problem(arguments, lambda *found: is_close(found[-1], np.vstack([*rows, state])))


def _rwkv7(random, size):
    sizes, vectors, state, output = _recurrence(random, size, 6)
    arguments, rows = [*sizes, *vectors, state, output], []
    for receptance, decay, key, value, removal, replacement in vectors.transpose(1, 0, 2):
        state = state * decay + np.outer(value, key) + np.outer(state @ removal, replacement)
        rows.append(state @ receptance)
    return Problem(arguments, lambda *found: is_close(found[-1], np.vstack([*rows, state])))


def _gated_attention(random, size):
    sizes, vectors, state, output = _recurrence(random, size, 4)
    arguments, rows = [*sizes, 0.5, *vectors, state, output], []
    for key, value, query, decay in vectors.transpose(1, 0, 2):
        state = decay[:, None] * state + np.outer(key, value)
        rows.append(0.5 * query @ state)
    return Problem(arguments, lambda *found: is_close(found[-1], np.vstack([*rows, state])))


@launch("ggml-hip-wkv*", "rwkv_wkv_f32ILi64E", group=(64,))
def rwkv6_64(random):
    return _rwkv6(random, 64)


@launch("ggml-hip-wkv*", "rwkv_wkv_f32ILi128E", group=(128,))
def rwkv6_128(random):
    return _rwkv6(random, 128)


@launch("ggml-hip-wkv*", "rwkv_wkv7_f32ILi64E", group=(64,))
def rwkv7_64(random):
    return _rwkv7(random, 64)


@launch("ggml-hip-wkv*", "rwkv_wkv7_f32ILi128E", group=(128,))
def rwkv7_128(random):
    return _rwkv7(random, 128)


@launch("ggml-hip-gla*", "gated_linear_attn_f32ILi64E", group=(64,))
def gated_attention_64(random):
    return _gated_attention(random, 64)


@launch("ggml-hip-gla*", "gated_linear_attn_f32ILi128E", group=(128,))
def gated_attention_128(random):
    return _gated_attention(random, 128)
