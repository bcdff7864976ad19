// The twin of quantised_matvec.hpp.
typedef struct {
  ushort scale;
  uchar nibbles[16];
} Block;

#define PARTS (16 / LANES)
#define intN PASTE(int, LANES)

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void quantised_matvec(const int rows, const int blocks, const __global Block* w, const __global floatN* x,
                      __global float* y) {
  __local float4 tile[GROUP];
  const int row = get_group_id(0) * 4;
  floatN sums[4] = {(floatN)0.0f, (floatN)0.0f, (floatN)0.0f, (floatN)0.0f};
  for (int part = get_local_id(0); part < blocks * PARTS; part += GROUP) {
    const int b = part / PARTS;
    const int at = part % PARTS;
    const floatN low = x[b * 2 * PARTS + at];
    const floatN high = x[b * 2 * PARTS + PARTS + at];
#pragma unroll
    for (int r = 0; r < 4; r++) {
      const __global Block* block = w + min(row + r, rows - 1) * blocks + b;
      const intN q = PASTE(convert_int, LANES)(vloadN(0, block->nibbles + at * LANES));
      const float scale = vload_half(0, (const __global half*)&block->scale);
      sums[r] += scale * (convert_floatN((q & 15) - 8) * low + convert_floatN((q >> 4) - 8) * high);
    }
  }
  float4 totals = (float4)(FOLD_LANES(ADD, sums[0]), FOLD_LANES(ADD, sums[1]), FOLD_LANES(ADD, sums[2]),
                           FOLD_LANES(ADD, sums[3]));
  FOLD_GROUP(ADD, totals, tile)
  if (get_local_id(0) == 0) {
    y[row] = totals.x;
    if (row + 1 < rows) y[row + 1] = totals.y;
    if (row + 2 < rows) y[row + 2] = totals.z;
    if (row + 3 < rows) y[row + 3] = totals.w;
  }
}
