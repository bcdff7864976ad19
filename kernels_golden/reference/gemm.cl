// C = alpha * A * B + beta * C, for sizes that are whole numbers of tiles. C is not read when beta is zero.
//
//   GEMMK=0   A is [k*M + m], B is [k*N + n], C is [n*M + m]
//   GEMMK=1   A is [m*K + k], B is [k*N + n], C is [m*N + n]; here the M parameters apply to n, and the N ones to m
//
// Build with -DPRECISION=32 or 64, and
//   MWG, NWG, KWG  the tile of one work-group
//   MDIMC, NDIMC   the work-group
//   MDIMA, NDIMB   work-items across a row of A's and of B's local tile while it is loaded
//   KWI            steps in k that are unrolled
//   VWM, VWN       vector widths
//   STRM, STRN     1 to interleave the vectors of neighbouring work-items, 0 to give each a run of its own
//   SA, SB         1 to stage A and B in local memory
//   KREG           with GEMMK=1, values of k held in registers

#if PRECISION == 64
  #pragma OPENCL EXTENSION cl_khr_fp64 : enable
  #define real double
  #define ZERO 0.0
#else
  #define real float
  #define ZERO 0.0f
#endif

#define PASTE(a, b) a##b
#define VECTOR(name, lanes) PASTE(name, lanes)
#define UNROLL(w, count) _Pragma("unroll") for (int w = 0; w < count; w++)

#if VWM == 1
  #define realM real
  #define ZERO_M ZERO
  #define LOAD_M(pointer, index) pointer[index]
#else
  #define realM VECTOR(real, VWM)
  #define ZERO_M (realM)(ZERO)
  #define LOAD_M(pointer, index) VECTOR(vload, VWM)(0, pointer + (index))
#endif

// EACH_N_LANE(DO) gives DO the number and the selector of every lane of a realN.
#if VWN == 1
  #define realN real
  #define EACH_N_LANE(DO) DO(0, )
#elif VWN == 2
  #define realN VECTOR(real, 2)
  #define EACH_N_LANE(DO) DO(0, .x) DO(1, .y)
#elif VWN == 4
  #define realN VECTOR(real, 4)
  #define EACH_N_LANE(DO) DO(0, .x) DO(1, .y) DO(2, .z) DO(3, .w)
#elif VWN == 8
  #define realN VECTOR(real, 8)
  #define EACH_N_LANE(DO) DO(0, .s0) DO(1, .s1) DO(2, .s2) DO(3, .s3) DO(4, .s4) DO(5, .s5) DO(6, .s6) DO(7, .s7)
#elif VWN == 16
  #define realN VECTOR(real, 16)
  #define EACH_N_LANE(DO) \
    DO(0, .s0) DO(1, .s1) DO(2, .s2)  DO(3, .s3)  DO(4, .s4)  DO(5, .s5)  DO(6, .s6)  DO(7, .s7) \
    DO(8, .s8) DO(9, .s9) DO(10, .sA) DO(11, .sB) DO(12, .sC) DO(13, .sD) DO(14, .sE) DO(15, .sF)
#endif

// The w-th of the `each` things that fall to one of `items` work-items.
#if STRM == 1
  #define M_SHARE(item, items, each, w) item + w * items
#else
  #define M_SHARE(item, items, each, w) item * each + w
#endif
#if STRN == 1
  #define N_SHARE(item, items, each, w) item + w * items
#else
  #define N_SHARE(item, items, each, w) item * each + w
#endif

// Vectors of one work-item along m.
#define MVI (MWG / MDIMC / VWM)

#if GEMMK == 0

// Vectors of one work-item along n.
#define NVI (NWG / NDIMC / VWN)
// Rows, and vectors of each, that one work-item brings to A's and to B's tile.
#define KWA KWG / (MDIMC * NDIMC / MDIMA)
#define MVA MWG / VWM / MDIMA
#define KWB KWG / (MDIMC * NDIMC / NDIMB)
#define NVB NWG / VWN / NDIMB

// With tiles aligned to 16 bytes, the compiler can merge the accesses to a run of narrower vectors.
#if VWM * PRECISION < 128
  #define ALIGN_A __attribute__((aligned(16)))
#else
  #define ALIGN_A
#endif
#if VWN * PRECISION < 128
  #define ALIGN_B __attribute__((aligned(16)))
#else
  #define ALIGN_B
#endif

// A_VECTOR(w) is this work-item's w-th vector of A in the current step.
#if SA == 1
  #define A_VECTOR(w) a_tile[k1 + _k][M_SHARE(x, MDIMC, MVI, w)]
#else
  #define A_VECTOR(w) a[(k0 + (k1 + _k)) * (m / VWM) + m0 + (M_SHARE(x, MDIMC, MVI, w))]
#endif

// Vectors of up to 16 bytes are summed in pairs, which fills a CPU's registers. A row of sums is MSI of realS.
#if VWM > 1 && VWM * PRECISION <= 128 && MVI % 2 == 0
  #if VWM == 2
    #define realS VECTOR(real, 4)
    #define LANES(v) v.x, v.y
    #define EACH_PART(DO) DO(_m * 2, (realM)(sum.x, sum.y)) DO((_m * 2 + 1), (realM)(sum.z, sum.w))
  #else
    #define realS VECTOR(real, 8)
    #define LANES(v) v.x, v.y, v.z, v.w
    #define EACH_PART(DO) \
      DO(_m * 2, (realM)(sum.s0, sum.s1, sum.s2, sum.s3)) DO((_m * 2 + 1), (realM)(sum.s4, sum.s5, sum.s6, sum.s7))
  #endif
  #define MSI MVI / 2
  #define ZERO_S (realS)(ZERO)
  #define LOAD_A(w) \
    const realM first = A_VECTOR(w * 2); \
    const realM second = A_VECTOR((w * 2 + 1)); \
    a_values[w] = (realS)(LANES(first), LANES(second))
#else
  #define realS realM
  #define EACH_PART(DO) DO(_m, sum)
  #define MSI MVI
  #define ZERO_S ZERO_M
  #define LOAD_A(w) a_values[w] = A_VECTOR(w)
#endif

__kernel __attribute__((reqd_work_group_size(MDIMC, NDIMC, 1)))
void Xgemm(const int m, const int n, const int k, const real alpha, const real beta,
           const __global realM* restrict a, const __global realN* restrict b, __global realM* c,
           const int b_offset, const int c_offset) {
  // m0 and n0 are where this group's tile starts, in vectors.
  const int x = (int)get_local_id(0);
  const int m0 = (int)get_group_id(0) * (MWG / VWM);
#if SA == 1
  __local realM ALIGN_A a_tile[KWG][MWG / VWM];
#endif
  const int y = (int)get_local_id(1);
  const int n0 = (int)get_group_id(1) * (NWG / VWN);
#if SB == 1
  __local realN ALIGN_B b_tile[KWG][NWG / VWN];
#endif

  #pragma promote_to_registers
  realS sums[NVI][VWN][MSI];
  UNROLL(_i, NVI) {
    UNROLL(_j, VWN) {
      UNROLL(_k, MSI) {
        sums[_i][_j][_k] = ZERO_S;
      }
    }
  }

  for (int k0 = 0; k0 < k; k0 += KWG) {
#if SA == 1
    UNROLL(_c, MVA) {
      UNROLL(_r, KWA) {
        const int item = (int)get_local_id(1) * MDIMC + (int)get_local_id(0);
        const int row = item / MDIMA * (KWA) + _r;
  #if STRM == 1
        const int column = item % MDIMA + _c * MDIMA;
  #else
        const int column = item % MDIMA * (MVA) + _c;
  #endif
        a_tile[row][column] = a[(k0 + row) * (m / VWM) + m0 + column];
      }
    }
#endif
#if SB == 1
    UNROLL(_c, NVB) {
      UNROLL(_r, KWB) {
        const int item = (int)get_local_id(1) * MDIMC + (int)get_local_id(0);
        const int row = item / NDIMB * (KWB) + _r;
  #if STRN == 1
        const int column = item % NDIMB + _c * NDIMB;
  #else
        const int column = item % NDIMB * (NVB) + _c;
  #endif
        b_tile[row][column] = b[b_offset + (k0 + row) * (n / VWN) + n0 + column];
      }
    }
#endif
#if SA == 1 || SB == 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

#if PRECISION == 32 && SA == 1 && SB == 1 && (MWG / MDIMC) * (NWG / NDIMC) == 32
    #pragma unroll 1
#endif
    for (int k1 = 0; k1 < KWG; k1 += KWI) {
      UNROLL(_k, KWI) {
        #pragma promote_to_registers
        realS a_values[MSI];
        UNROLL(_w, MSI) {
          LOAD_A(_w);
        }
        UNROLL(_n, NVI) {
#if SB == 1
          const realN b_value = b_tile[k1 + _k][N_SHARE(y, NDIMC, NVI, _n)];
#else
          const realN b_value = b[b_offset + (k0 + (k1 + _k)) * (n / VWN) + n0 + (N_SHARE(y, NDIMC, NVI, _n))];
#endif
          #define ACCUMULATE(v, lane) \
            UNROLL(_m, MSI) { sums[_n][v][_m] = a_values[_m] * b_value lane + sums[_n][v][_m]; }
          EACH_N_LANE(ACCUMULATE)
        }
      }
    }
#if SA == 1 || SB == 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }

  #define C_VECTOR(w) c[start + (M_SHARE(x, MDIMC, MVI, w))]
  #define OVERWRITE(w, part) C_VECTOR(w) = part * alpha;
  #define UPDATE(w, part) C_VECTOR(w) = part * alpha + C_VECTOR(w) * beta;
  #define STORE(HOW) \
    UNROLL(_n, NVI) { \
      UNROLL(_v, VWN) { \
        UNROLL(_m, MSI) { \
          const int start = c_offset + ((n0 + (N_SHARE(y, NDIMC, NVI, _n))) * VWN + _v) * (m / VWM) + m0; \
          const realS sum = sums[_n][_v][_m]; \
          EACH_PART(HOW) \
        } \
      } \
    }
  if (beta == ZERO) {
    STORE(OVERWRITE)
  } else {
    STORE(UPDATE)
  }
}

#else

// Rows of one work-item.
#define NWI (NWG / NDIMC)

// b_offset counts vectors of VWN lanes, so B need not be aligned for vectors of VWM.
#if VWN == 1
  #define AS_SCALARS(pointer) pointer
#else
  #define AS_SCALARS(pointer) (const __global real*)(pointer)
#endif

__kernel __attribute__((reqd_work_group_size(MDIMC, NDIMC, 1)))
void Xgemm(const int m, const int n, const int k, const real alpha, const real beta,
           const __global realN* restrict a, const __global realN* restrict b, __global realM* c,
           const int b_offset, const int c_offset) {
  // This work-item's first row, and its first vector of columns.
  const int row = (int)get_global_id(1) * NWI;
  const int column = (int)get_global_id(0) * MVI;

  #pragma promote_to_registers
  realM sums[NWI][MVI];
  UNROLL(_i, NWI) {
    UNROLL(_j, MVI) {
      sums[_i][_j] = ZERO_M;
    }
  }

  for (int k0 = 0; k0 < k; k0 += KWG * KREG) {
    for (int k1 = 0; k1 < KWG; k1 += KWI) {
      UNROLL(_k, KWI) {
        const int depth = k0 + (k1 + _k) * KREG;
        #pragma promote_to_registers
        realM b_values[KREG / VWN][VWN][MVI];
        const __global realN* a_block = a + depth / VWN;
        const __global real* b_block = AS_SCALARS(b + b_offset) + (long)depth * n + column * VWM;
        UNROLL(_d, KREG / VWN) {
          UNROLL(_v, VWN) {
            UNROLL(_c, MVI) {
              b_values[_d][_v][_c] = LOAD_M(b_block, (long)(_d * VWN + _v) * n + _c * VWM);
            }
          }
        }
        UNROLL(_r, NWI) {
          UNROLL(_d, KREG / VWN) {
            const realN a_value = a_block[(row + _r) * (k / VWN) + _d];
            #define ACCUMULATE(v, lane) \
              UNROLL(_c, MVI) { sums[_r][_c] = b_values[_d][v][_c] * a_value lane + sums[_r][_c]; }
            EACH_N_LANE(ACCUMULATE)
          }
        }
      }
    }
  }

  #define STORE(old_term) \
    UNROLL(_r, NWI) { \
      UNROLL(_c, MVI) { \
        const int index = c_offset + (row + _r) * (n / VWM) + column + _c; \
        c[index] = sums[_r][_c] * alpha old_term; \
      } \
    }
  if (beta == ZERO) {
    STORE()
  } else {
    STORE(+ c[index] * beta)
  }
}

#endif
