// The twin of stencil.hpp. A group is GROUP work-items across.
#define DOWN 4
#define ROWS 8
#define HALO 2
#define WIDTH (GROUP * LANES + 2 * HALO)
#define HEIGHT (DOWN * ROWS + 2 * HALO)
#if LANES == 1
#define float1 float
#define vload1(i, p) (p)[i]
#define vstore1(v, i, p) (p)[i] = (v)
#define STEP 1
#define COPY(to, from) *(to) = *(from)
#else
#define STEP 4
#define COPY(to, from) vstore4(vload4(0, from), 0, to)
#endif

__kernel __attribute__((reqd_work_group_size(GROUP, DOWN, 1)))
void stencil(const int in_width, const int in_height, const int in_ld, const int in_offset, const __global float* in,
             const int width, const int height, const int ld, const int offset, __global float* out,
             __constant float* weights) {
  __local float tile[HEIGHT][WIDTH];
  const int tx = get_local_id(0), ty = get_local_id(1);
  const int item = ty * GROUP + tx;
  const int left = get_group_id(0) * GROUP * LANES - HALO;
  const int top = get_group_id(1) * DOWN * ROWS - HALO;
  if (left >= 0 && top >= 0 && left + WIDTH <= in_width && top + HEIGHT <= in_height) {
#pragma unroll
    for (int first = 0; first < HEIGHT * WIDTH; first += GROUP * DOWN * STEP) {
      const int n = first + item * STEP;
      const int x = n % WIDTH, y = n / WIDTH;
      if (n < HEIGHT * WIDTH) COPY(&tile[y][x], &in[in_offset + (top + y) * in_ld + left + x]);
    }
  } else {
#pragma unroll
    for (int first = 0; first < HEIGHT * WIDTH; first += GROUP * DOWN) {
      const int n = first + item;
      const int x = n % WIDTH, y = n / WIDTH;
      const int nearest = clamp(top + y, 0, in_height - 1) * in_ld + clamp(left + x, 0, in_width - 1);
      if (n < HEIGHT * WIDTH) tile[y][x] = in[in_offset + nearest];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  floatN sums[ROWS];
#pragma unroll
  for (int r = 0; r < ROWS; r++) sums[r] = 0.0f;
#pragma unroll
  for (int x = 0; x < 5; x++) {
#pragma unroll
    for (int y = 0; y < 5; y++) {
#pragma unroll
      for (int r = 0; r < ROWS; r++) {
        sums[r] += weights[y * 5 + x] * vloadN(0, &tile[ty * ROWS + r + y][tx * LANES + x]);
      }
    }
  }
  const int i = get_global_id(0) * LANES;
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    const int j = get_global_id(1) * ROWS + r;
    __global float* to = &out[offset + j * ld + i];
    if (j < height && i + LANES <= width) {
      *(__global floatN*)to = sums[r];
    } else if (LANES > 1 && j < height) {
      float lanes[LANES];
      vstoreN(sums[r], 0, lanes);
      for (int lane = 0; i + lane < width; lane++) to[lane] = lanes[lane];
    }
  }
}
