// Fills a square matrix from one triangle of a symmetric one, with zero beyond src_dim.
//
// Build with -DPRECISION=32 or 64, and
//   PAD_DIMX, PAD_DIMY  the work-group
//   PAD_WPTX, PAD_WPTY  elements of one work-item along and across the contiguous dimension

#if PRECISION == 64
  #pragma OPENCL EXTENSION cl_khr_fp64 : enable
  #define real double
  #define ZERO 0.0
#else
  #define real float
  #define ZERO 0.0f
#endif

#define UNROLL(w, count) _Pragma("unroll") for (int w = 0; w < count; w++)

#if PAD_WPTX * PAD_WPTY == 1
  #define INDEX int
  #define AS_INDEX(dim) dim
#else
  #define INDEX long
  #define AS_INDEX(dim) (long)dim
#endif

#define TILE_END max(i0 + PAD_DIMX * PAD_WPTX - 1, j0 + PAD_DIMY * PAD_WPTY - 1)

#define EACH_ELEMENT(BODY) \
  UNROLL(_y, PAD_WPTY) { \
    UNROLL(_x, PAD_WPTX) { \
      const INDEX x = (INDEX)get_local_id(0) + _x * PAD_DIMX; \
      const INDEX y = (INDEX)get_local_id(1) + _y * PAD_DIMY; \
      const INDEX i = i0 + x; \
      const INDEX j = j0 + y; \
      BODY \
    } \
  }

// A tile that lies within both matrices, and on one side of the diagonal, is a strided copy. STORED names the side that
// is read straight. Of two indices, ROW picks the one that is the row in the stored triangle, and COLUMN the other.
#define SYMM_TO_SQUARE(name, STORED, ROW, COLUMN) \
  __kernel __attribute__((reqd_work_group_size(PAD_DIMX, PAD_DIMY, 1))) \
  void name(const int src_dim, const int src_ld, const int src_offset, const __global real* restrict src, \
            const int dest_dim, const int dest_ld, const int dest_offset, __global real* dest) { \
    const int i0 = (int)get_group_id(0) * (PAD_DIMX * PAD_WPTX); \
    const int j0 = (int)get_group_id(1) * (PAD_DIMY * PAD_WPTY); \
    const bool below = i0 >= j0 + PAD_DIMY * PAD_WPTY - 1; \
    const bool above = j0 >= i0 + PAD_DIMX * PAD_WPTX - 1; \
    const int i_step = STORED ? 1 : src_ld; \
    const int j_step = STORED ? src_ld : 1; \
    if (TILE_END < min(src_dim, dest_dim) && (below || above)) { \
      EACH_ELEMENT(dest[dest_offset + j * dest_ld + i] = src[src_offset + i * i_step + j * j_step];) \
    } else { \
      EACH_ELEMENT( \
        const INDEX row = ROW(i, j); \
        const INDEX column = COLUMN(i, j); \
        if (i < AS_INDEX(dest_dim) && j < AS_INDEX(dest_dim)) { \
          dest[dest_offset + j * dest_ld + i] = \
              i < AS_INDEX(src_dim) && j < AS_INDEX(src_dim) ? src[src_offset + column * src_ld + row] : ZERO; \
        }) \
    } \
  }

SYMM_TO_SQUARE(SymmLowerToSquared, below, max, min)
SYMM_TO_SQUARE(SymmUpperToSquared, above, min, max)
