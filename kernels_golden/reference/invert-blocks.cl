// Inverts the diagonal blocks of a triangular matrix: those of 16 x 16 directly, and larger ones by doubling.
// Element (i, j) of a block's inverse goes to dest[j * outer_block_size + i % outer_block_size].
//
// Build with -DPRECISION=32 or 64, and -DINTERNAL_BLOCK_SIZE=16.

#if PRECISION == 64
  #pragma OPENCL EXTENSION cl_khr_fp64 : enable
  #define real double
  #define ZERO 0.0
  #define ONE 1.0
  #define realV double2
  #define LANES 2
#else
  #define real float
  #define ZERO 0.0f
  #define ONE 1.0f
  #define realV float4
  #define LANES 4
#endif

#define UNROLL(w, count) _Pragma("unroll") for (int w = 0; w < count; w++)

#define BLOCK INTERNAL_BLOCK_SIZE
// A row of a strip in local memory has one vector to spare, against bank conflicts.
#define PITCH (BLOCK + LANES)

// One row of product = sign * a * strip, where the strip has 16 columns, and the group a work-item for each row.
// Terms outside begin <= d < end are zero. The product may overwrite the strip.
void multiply_strip(const int row, const int begin, const int end,
                    const __global real* a, const int a_offset, const int a_ld,
                    const __global real* strip, __global real* product, const int ld,
                    const real sign_of_product, __local real* tile) {
  UNROLL(_c, BLOCK) {
    tile[row * PITCH + _c] = strip[_c * ld + row];
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  #pragma promote_to_registers
  realV sums[BLOCK / LANES];
  UNROLL(_i, BLOCK / LANES) {
    sums[_i] = (realV)(ZERO);
  }
  #pragma unroll 16
  for (int d = begin; d < end; d++) {
    const real a_value = a[a_offset + d * a_ld + row];
    UNROLL(_v, BLOCK / LANES) {
      sums[_v] = a_value * *(__local realV*)(tile + (d * PITCH + _v * LANES)) + sums[_v];
    }
  }
  UNROLL(_v, BLOCK / LANES) {
    product[_v * LANES * ld + row] = sums[_v].x * sign_of_product;
    product[(_v * LANES + 1) * ld + row] = sums[_v].y * sign_of_product;
#if LANES == 4
    product[(_v * LANES + 2) * ld + row] = sums[_v].z * sign_of_product;
    product[(_v * LANES + 3) * ld + row] = sums[_v].w * sign_of_product;
#endif
  }
}

// Each work-item finds one row of the inverse. Reversing both indices turns a lower triangle into an upper one.
__kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1)))
void InvertDiagonalBlock(const int n, const __global real* restrict src, const int src_offset, const int src_ld,
                         __global real* dest, const int outer_block_size, const int unit_diagonal,
                         const int is_upper) {
  __local real tile[BLOCK][BLOCK];
  const int x = (int)get_local_id(0);
  const int first = (int)get_group_id(0) * BLOCK;
  const int reverse = is_upper != 0 ? 0 : BLOCK - 1;
  const int i = first + (x ^ reverse);
  UNROLL(_c, BLOCK) {
    const int j = first + (_c ^ reverse);
    tile[_c][x] = x < _c ? (i < n && j < n ? src[src_offset + j * src_ld + i] : ZERO) : ZERO;
  }
  const real diagonal = unit_diagonal == 0 && i < n ? src[src_offset + i * src_ld + i] : ZERO;
  tile[x][x] = diagonal == ZERO ? ONE : ONE / diagonal;
  barrier(CLK_LOCAL_MEM_FENCE);

  #pragma promote_to_registers
  real inverse[BLOCK];
  UNROLL(_c, BLOCK) {
    real rest = x == _c ? ONE : ZERO;
    UNROLL(_r, BLOCK) {
      if (_r < _c) {
        rest -= inverse[_r] * tile[_c][_r];
      }
    }
    inverse[_c] = rest * tile[_c][_c];
    dest[(first + (_c ^ reverse)) * outer_block_size + i % outer_block_size] = inverse[_c];
  }
}

// A page is two inverted blocks of `size`, and the block beside them, whose corner is (top, left).
// A group takes 16 columns of that block.
#define FIND_STRIP(size, quarter, down, across) \
  __local real __attribute__((aligned(16))) tile[size * PITCH]; \
  const int first = (int)get_group_id(1) % num_pages * 2 * size; \
  const int top = first down; \
  const int left = first across; \
  const int row = (int)get_local_id(1) * quarter + (int)get_local_id(0); \
  const int column = (int)get_group_id(1) / num_pages * BLOCK; \
  __global real* strips = dest + (left + column) * block_size; \
  __global real* product = strips + top % block_size;

// Where each part's sums begin and end. They leave out the zero half of an inverse, and whatever lies beyond n.
#define TERMS_1_Lower(size) column, top + row < n ? size : 0
#define TERMS_1_Upper(size) 0, min(column + BLOCK, n - left)
#define TERMS_2_Lower(size) 0, row / BLOCK * BLOCK + BLOCK
#define TERMS_2_Upper(size) row / BLOCK * BLOCK, size

#define TRIPLE_MAT_MUL(triangle, size, quarter, down, across) \
  __kernel __attribute__((reqd_work_group_size(quarter, 4, 1))) \
  void TripleMatMul##size##Part1##triangle(const int n, const __global real* restrict src, const int src_offset, \
                                           const int src_ld, __global real* dest, const int current_size, \
                                           const int num_pages, const int block_size) { \
    FIND_STRIP(size, quarter, down, across) \
    multiply_strip(row, TERMS_1_##triangle(size), src, src_offset + left * src_ld + top, src_ld, \
                   strips + left % block_size, product, block_size, ONE, tile); \
  } \
  __kernel __attribute__((reqd_work_group_size(quarter, 4, 1))) \
  void TripleMatMul##size##Part2##triangle(const int n, __global real* dest, const int current_size, \
                                           const int num_pages, const int block_size) { \
    FIND_STRIP(size, quarter, down, across) \
    multiply_strip(row, TERMS_2_##triangle(size), dest, top * block_size + top % block_size, block_size, \
                   product, product, block_size, -ONE, tile); \
  }

#define BOTH_TRIANGLES(size, quarter) \
  TRIPLE_MAT_MUL(Lower, size, quarter, + size, ) \
  TRIPLE_MAT_MUL(Upper, size, quarter, , + size)

BOTH_TRIANGLES(16, 4)
BOTH_TRIANGLES(32, 8)
BOTH_TRIANGLES(64, 16)
