// dest(i, j) = alpha * src(j, i), for matrices of any size.
//
// Build with -DPRECISION=32 or 64, and
//   PADTRA_TILE  work-items along each side of a group
//   PADTRA_WPT   elements of one work-item along each side
//   PADTRA_PAD   spare elements at the end of each row of the tile

#if PRECISION == 64
  #pragma OPENCL EXTENSION cl_khr_fp64 : enable
  #define real double
  #define ZERO 0.0
#else
  #define real float
  #define ZERO 0.0f
#endif

#define UNROLL(w, count) _Pragma("unroll") for (int w = 0; w < count; w++)

#define SIDE (PADTRA_TILE * PADTRA_WPT)

#define MATRICES \
  const int src_one, const int src_two, const int src_ld, const int src_offset, const __global real* restrict src, \
  const int dest_one, const int dest_two, const int dest_ld, const int dest_offset, __global real* dest

// Runs BODY on this work-item's elements of a tile: (x, y) within the tile, and (i, j) within the matrix.
#define EACH_ELEMENT(first_i, first_j, BODY) \
  UNROLL(_y, PADTRA_WPT) { \
    UNROLL(_x, PADTRA_WPT) { \
      const long x = (long)get_local_id(0) + _x * PADTRA_TILE; \
      const long y = (long)get_local_id(1) + _y * PADTRA_TILE; \
      const long i = first_i + x; \
      const long j = first_j + y; \
      BODY \
    } \
  }

// With one element to a work-item, the guards compare as int.
#if PADTRA_WPT == 1
  #define WITHIN(one, two) (int)i < one && (int)j < two
#else
  #define WITHIN(one, two) i < (long)one && j < (long)two
#endif

#define LOAD_GUARDED \
  EACH_ELEMENT(j0, i0, tile[y][x] = WITHIN(src_one, src_two) ? src[src_offset + j * src_ld + i] : ZERO;)

// With several elements to a work-item, a tile that lies within src is loaded with no guards.
#if PADTRA_WPT == 1
  #define LOAD LOAD_GUARDED
#else
  #define LOAD \
    if (j0 + PADTRA_TILE * PADTRA_WPT - 1 < src_one && i0 + PADTRA_TILE * PADTRA_WPT - 1 < src_two) { \
      EACH_ELEMENT(j0, i0, tile[y][x] = src[src_offset + j * src_ld + i];) \
    } else { \
      LOAD_GUARDED \
    }
#endif

// (i0, j0) is the corner of this group's tile in dest.
#define TRANSPOSE(and_wanted) \
  __local real tile[SIDE][SIDE + PADTRA_PAD]; \
  const int i0 = (int)get_group_id(0) * SIDE; \
  const int j0 = (int)get_group_id(1) * SIDE; \
  LOAD \
  barrier(CLK_LOCAL_MEM_FENCE); \
  EACH_ELEMENT(i0, j0, \
    if (WITHIN(dest_one, dest_two) and_wanted) { \
      const real value = tile[x][y]; \
      dest[dest_offset + j * dest_ld + i] = value * alpha; \
    })

// Writes all of dest, with zero beyond src. Real numbers have nothing to conjugate.
__kernel __attribute__((reqd_work_group_size(PADTRA_TILE, PADTRA_TILE, 1)))
void TransposePadMatrix(MATRICES, const real alpha, const int do_conjugate) {
  TRANSPOSE()
}

// `upper` and `lower` name a triangle of src.
__kernel __attribute__((reqd_work_group_size(PADTRA_TILE, PADTRA_TILE, 1)))
void TransposeMatrix(MATRICES, const real alpha, const int upper, const int lower, const int diagonal_imag_zero) {
  TRANSPOSE(&& (upper != 0 ? j <= i : lower == 0 || j >= i))
}
