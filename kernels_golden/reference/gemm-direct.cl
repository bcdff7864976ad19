// C = alpha * A * B + beta * C, for any size, offset and stride.
// C is not read when beta is zero, nor are A and B when alpha is zero.
//
// The first letter of a kernel's name is N if A is [k*ld + m], and T if it is [m*ld + k]. The second is N if B is
// [k*ld + n], and T if it is [n*ld + k]. C is [n*ld + m], or [m*ld + n] with c_transpose.
//
// Build with -DPRECISION=32 or 64, and
//   WGD             the side of a work-group's tile, in m, n and k
//   MDIMCD, NDIMCD  the work-group
//   MDIMAD, NDIMBD  work-items along A's and B's contiguous dimension while a tile is loaded
//   KWID            steps in k that are unrolled
//   VWMD, VWND      widths of the loads from A and from B
//   PADA, PADB      spare elements at the end of each row of A's and of B's tile

#if PRECISION == 64
  #pragma OPENCL EXTENSION cl_khr_fp64 : enable
  #define real double
  #define ZERO 0.0
#else
  #define real float
  #define ZERO 0.0f
#endif

#define UNROLL(w, count) _Pragma("unroll") for (int w = 0; w < count; w++)
#define PASTE(a, b) a##b
#define VECTOR(name, lanes) PASTE(name, lanes)

// EACH_OF_n(DO, p, q) gives DO, for each of n lanes: brackets for a sum, the distance from the first, and the selector.
#define BARE(term) term
#define BRACKETS(sum) (sum)
#define FIRST(DO, p, q, lane) DO(p, q, BARE, , lane)
#define LATER(DO, p, q, v, lane) DO(p, q, BRACKETS, + v, lane)
#define EACH_OF_1(DO, p, q) FIRST(DO, p, q, )
#define EACH_OF_2(DO, p, q) FIRST(DO, p, q, .x) LATER(DO, p, q, 1, .y)
#define EACH_OF_4(DO, p, q) EACH_OF_2(DO, p, q) LATER(DO, p, q, 2, .z) LATER(DO, p, q, 3, .w)
#define EACH_OF_8(DO, p, q) \
  FIRST(DO, p, q, .s0)    LATER(DO, p, q, 1, .s1) LATER(DO, p, q, 2, .s2) LATER(DO, p, q, 3, .s3) \
  LATER(DO, p, q, 4, .s4) LATER(DO, p, q, 5, .s5) LATER(DO, p, q, 6, .s6) LATER(DO, p, q, 7, .s7)
#define EACH_OF_16(DO, p, q) EACH_OF_8(DO, p, q) \
  LATER(DO, p, q, 8, .s8)  LATER(DO, p, q, 9, .s9)  LATER(DO, p, q, 10, .sA) LATER(DO, p, q, 11, .sB) \
  LATER(DO, p, q, 12, .sC) LATER(DO, p, q, 13, .sD) LATER(DO, p, q, 14, .sE) LATER(DO, p, q, 15, .sF)

// An element of A or B, by its `side`, which is m or n, and its `depth`, which is k.
#define INDEX_N(x, side, depth) x##_offset + depth * x##_ld + side
#define INDEX_T(x, side, depth) x##_offset + side * x##_ld + depth

// ---------------------------------------------------------------------------------------------------------------------
// Filling a tile, as [k][m] or [k][n] whichever way the matrix is stored

// The group forms rows of `across` work-items, and runs BODY on each of WGD rows of `columns`.
#define EACH_IN_TILE(columns, across, BODY) \
  UNROLL(_c, columns / across) { \
    UNROLL(_r, WGD / (MDIMCD * NDIMCD / across)) { \
      const int item = (int)get_local_id(1) * MDIMCD + (int)get_local_id(0); \
      const int row = item / across * (WGD / (MDIMCD * NDIMCD / across)) + _r; \
      const int column = item % across + _c * across; \
      BODY \
    } \
  }

// The rows of the walk are depths for N, and sides for T.
#define SIDE_N(column) column
#define SIDE_T(column) row
#define DEPTH_N(column) row
#define DEPTH_T(column) column
#define VECTOR_INDEX_N(x, width) INDEX_N(x, (first + column * width), (k0 + row))
#define VECTOR_INDEX_T(x, width) INDEX_T(x, (first + row), (k0 + column * width))
#define PUT_N(pad, width, WRAP, plus, lane) tile[row * (WGD + pad) + WRAP(column * width plus)] = value lane;
#define PUT_T(pad, width, WRAP, plus, lane) tile[WRAP(column * width plus) * (WGD + pad) + row] = value lane;

// A tile that overhangs the matrix repeats its last row.
#define BY_ELEMENTS(x, L, pad, across) \
  EACH_IN_TILE(WGD, across, \
    const real value = x[INDEX_##L(x, min(first + SIDE_##L(column), size - 1), (k0 + DEPTH_##L(column)))]; \
    tile[DEPTH_##L(column) * (WGD + pad) + SIDE_##L(column)] = value;)

#define BY_VECTORS(x, L, pad, across, width) \
  if (first + WGD <= size && (x##_offset | x##_ld) % width == 0) { \
    EACH_IN_TILE(WGD / width, across, \
      const VECTOR(real, width) value = *(const __global VECTOR(real, width)*)(x + (VECTOR_INDEX_##L(x, width))); \
      VECTOR(EACH_OF_, width)(PUT_##L, pad, width)) \
  } else { \
    BY_ELEMENTS(x, L, pad, across) \
  }

#if VWMD == 1
  #define FILL_a(L) BY_ELEMENTS(a, L, PADA, MDIMAD)
#else
  #define FILL_a(L) BY_VECTORS(a, L, PADA, MDIMAD, VWMD)
#endif
#if VWND == 1
  #define FILL_b(L) BY_ELEMENTS(b, L, PADB, NDIMBD)
#else
  #define FILL_b(L) BY_VECTORS(b, L, PADB, NDIMBD, VWND)
#endif

// Real numbers have nothing to conjugate.
#define STAGE(x, L) \
  void stage_##x##_##L(const __global real* restrict x, const int x##_offset, const int x##_ld, const int conjugate, \
                       const int size, const int first, const int k0, __local real* tile) { \
    FILL_##x(L) \
  }

STAGE(a, N)
STAGE(a, T)
STAGE(b, N)
STAGE(b, T)

// ---------------------------------------------------------------------------------------------------------------------
// The kernels

// A work-item holds NWID columns of C, each of MVID vectors of LANES.
// GATHER(F, i, L) is the vector of F(i, L), F(i + 1, L) and so on.
#define FOUR(F, i, L) F(i, L), F(i + 1, L), F(i + 2, L), F(i + 3, L)
#if WGD / MDIMCD % 8 == 0
  #define LANES 8
  #define GATHER(F, i, L) (realS)(FOUR(F, i, L), F(i + 4, L), F(i + 5, L), F(i + 6, L), F(i + 7, L))
#elif WGD / MDIMCD % 4 == 0
  #define LANES 4
  #define GATHER(F, i, L) (realS)(FOUR(F, i, L))
#elif WGD / MDIMCD % 2 == 0
  #define LANES 2
  #define GATHER(F, i, L) (realS)(F(i, L), F(i + 1, L))
#else
  #define LANES 1
  #define GATHER(F, i, L) F(i, L)
#endif
#define MVID (WGD / MDIMCD / LANES)
#define NWID (WGD / NDIMCD)

#if LANES == 1
  #define realS real
  #define ZERO_S ZERO
  #define LOAD(element) element
#else
  #define realS VECTOR(real, LANES)
  #define ZERO_S (realS)(ZERO)
  #define LOAD(element) VECTOR(vload, LANES)(0, &element)
#endif

#define ADD_OUTER_PRODUCT(a_vector, b_element) \
  _Pragma("promote_to_registers") \
  realS a_values[MVID]; \
  UNROLL(_m, MVID) { \
    a_values[_m] = a_vector; \
  } \
  UNROLL(_n, NWID) { \
    const real b_value = b_element; \
    UNROLL(_m, MVID) { \
      sums[_n][_m] = a_values[_m] * b_value + sums[_n][_m]; \
    } \
  }

#define A_ELEMENT(i, L) a[INDEX_##L(a, min(m0 + (i), m - 1), d)]
#define B_ELEMENT(j, L) b[INDEX_##L(b, min(n0 + (j), n - 1), d)]

#define NOTHING(index)
#define OLD_TERM(index) + c[index] * beta
#define STORE_LANE(TERM, unused, WRAP, plus, lane) \
  if (i plus < m && j < n) { \
    const int index = c_offset + WRAP(i plus) * m_stride + j * n_stride; \
    c[index] = sums[_n][_m] lane * alpha TERM(index); \
  }
#define STORE(TERM) \
  UNROLL(_n, NWID) { \
    UNROLL(_m, MVID) { \
      const int i = m0 + x + _m * LANES; \
      const int j = n0 + y + _n; \
      VECTOR(EACH_OF_, LANES)(STORE_LANE, TERM, ) \
    } \
  }

#define GEMM_DIRECT(A, B) \
  __kernel __attribute__((reqd_work_group_size(MDIMCD, NDIMCD, 1))) \
  void XgemmDirect##A##B(const int m, const int n, const int k, const real alpha, const real beta, \
                         const __global real* restrict a, const int a_offset, const int a_ld, \
                         const __global real* restrict b, const int b_offset, const int b_ld, \
                         __global real* c, const int c_offset, const int c_ld, \
                         const int c_transpose, const int a_conjugate, const int b_conjugate) { \
    __local real __attribute__((aligned(16))) a_tile[WGD][WGD + PADA]; \
    __local real __attribute__((aligned(16))) b_tile[WGD][WGD + PADB]; \
    const int m0 = (int)get_group_id(0) * WGD; \
    const int n0 = (int)get_group_id(1) * WGD; \
    const int x = (int)get_local_id(0) * MVID * LANES; \
    const int y = (int)get_local_id(1) * NWID; \
    _Pragma("promote_to_registers") \
    realS sums[NWID][MVID]; \
    UNROLL(_i, NWID) { \
      UNROLL(_j, MVID) { \
        sums[_i][_j] = ZERO_S; \
      } \
    } \
    const int k_end = alpha == ZERO ? 0 : k; \
    const int k_tiled = k_end / WGD * WGD; \
    for (int k0 = 0; k0 < k_tiled; k0 += WGD) { \
      stage_a_##A(a, a_offset, a_ld, a_conjugate, m, m0, k0, (__local real*)a_tile); \
      stage_b_##B(b, b_offset, b_ld, b_conjugate, n, n0, k0, (__local real*)b_tile); \
      barrier(CLK_LOCAL_MEM_FENCE); \
      for (int k1 = 0; k1 < WGD; k1 += KWID) { \
        UNROLL(_k, KWID) { \
          ADD_OUTER_PRODUCT(LOAD(a_tile[k1 + _k][x + _m * LANES]), b_tile[k1 + _k][y + _n]) \
        } \
      } \
      barrier(CLK_LOCAL_MEM_FENCE); \
    } \
    /* The rest of k comes straight from global memory. */ \
    for (int d = k_tiled; d < k_end; d++) { \
      ADD_OUTER_PRODUCT(GATHER(A_ELEMENT, x + _m * LANES, A), B_ELEMENT(y + _n, B)) \
    } \
    const int m_stride = c_transpose != 0 ? c_ld : 1; \
    const int n_stride = c_transpose != 0 ? 1 : c_ld; \
    if (beta == ZERO) { \
      STORE(NOTHING) \
    } else { \
      STORE(OLD_TERM) \
    } \
  }

GEMM_DIRECT(N, N)
GEMM_DIRECT(N, T)
GEMM_DIRECT(T, N)
GEMM_DIRECT(T, T)
