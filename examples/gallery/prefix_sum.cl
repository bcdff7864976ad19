// The twin of prefix_sum.hpp.
#define STEP (GROUP * LANES)
#define CHUNK                                                                \
  const int groups = get_num_groups(0);                                      \
  const int full = ((count + groups - 1) / groups + STEP - 1) / STEP * STEP; \
  const int start = min((int)get_group_id(0) * full, count);                 \
  const int length = min(full, count - start);

uint sum_of(const __global uint* values, const int length, __local uint* tile) {
  uintN parts = 0;
  for (int i = get_local_id(0); i < length / LANES; i += GROUP) parts += ((const __global uintN*)values)[i];
  uint sum = FOLD_LANES(ADD, parts);
  for (int i = length / LANES * LANES + get_local_id(0); i < length; i += GROUP) sum += values[i];
  FOLD_GROUP(ADD, sum, tile)
  return sum;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void total_chunks(const int count, const __global uint* in, __global uint* totals) {
  __local uint tile[GROUP];
  CHUNK
  const uint sum = sum_of(in + start, length, tile);
  if (get_local_id(0) == 0) totals[get_group_id(0)] = sum;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void scan_chunks(const int count, const __global uint* in, const __global uint* totals, __global uint* out) {
  __local uint tile[GROUP], scans[2][GROUP];
  CHUNK
  const int item = get_local_id(0);
  uint carry = sum_of(totals, get_group_id(0), tile);
  for (int first = 0; first < length; first += STEP) {
    const int i = start + first + item * LANES;
    const bool whole = i + LANES <= count;
    uint lanes[LANES];
    uintN sums;
    if (whole) {
      sums = *(const __global uintN*)(in + i);
    } else {
#pragma unroll
      for (int lane = 0; lane < LANES; lane++) lanes[lane] = i + lane < count ? in[i + lane] : 0;
      sums = vloadN(0, lanes);
    }
#if LANES == 4
    sums += (uint4)(0, sums.xyz);
    sums += (uint4)(0, 0, sums.xy);
    const uint own = sums.w;
#elif LANES == 8
    sums += (uint8)(0, sums.s012, sums.s3456);
    sums += (uint8)(0, 0, sums.s01, sums.s2345);
    sums += (uint8)((uint4)0, sums.lo);
    const uint own = sums.s7;
#else
    sums += (uint16)(0, sums.s012, sums.s3456, sums.s789ABCDE);
    sums += (uint16)(0, 0, sums.s01, sums.s2345, sums.s6789ABCD);
    sums += (uint16)((uint4)0, sums.s0123, sums.s456789AB);
    sums += (uint16)((uint8)0, sums.lo);
    const uint own = sums.sF;
#endif

    uint through = own;
    uint total = through;
#if GROUP > 1
    // Two buffers in turn need one barrier a step.
    int side = 0;
    scans[side][item] = through;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int apart = 1; apart < GROUP; apart *= 2) {
      if (item >= apart) through += scans[side][item - apart];
      side = 1 - side;
      scans[side][item] = through;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    total = scans[side][GROUP - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    sums += carry + through - own;
    if (whole) {
      *(__global uintN*)(out + i) = sums;
    } else {
      vstoreN(sums, 0, lanes);
#pragma unroll
      for (int lane = 0; lane < LANES; lane++) {
        if (i + lane < count) out[i + lane] = lanes[lane];
      }
    }
    carry += total;
  }
}
