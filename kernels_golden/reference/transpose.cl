// dest = alpha * transpose(src), for a square matrix whose size is a multiple of TRA_DIM * TRA_WPT.
//
// Build with -DPRECISION=32 or 64, and
//   TRA_DIM      work-items along each side of a group
//   TRA_WPT      lanes in a vector, and the side of the block that one work-item transposes
//   TRA_PAD      spare vectors at the end of each row of the tile
//   TRA_SHUFFLE  1 to walk the groups diagonally

#if PRECISION == 64
  #pragma OPENCL EXTENSION cl_khr_fp64 : enable
  #define real double
#else
  #define real float
#endif

#define PASTE(a, b) a##b
#define VECTOR(type, lanes) PASTE(type, lanes)

// GATHER(j, lane) fills columns[j] with one lane of every row.
#if TRA_WPT == 1
  #define realT real
#elif TRA_WPT == 2
  #define realT VECTOR(real, 2)
  #define GATHER(j, lane) \
    columns[j].x = rows[0].lane; columns[j].y = rows[1].lane
#elif TRA_WPT == 4
  #define realT VECTOR(real, 4)
  #define GATHER(j, lane) \
    columns[j].x = rows[0].lane; columns[j].y = rows[1].lane; \
    columns[j].z = rows[2].lane; columns[j].w = rows[3].lane
#elif TRA_WPT == 8
  #define realT VECTOR(real, 8)
  #define GATHER(j, lane) \
    columns[j].s0 = rows[0].lane; columns[j].s1 = rows[1].lane; \
    columns[j].s2 = rows[2].lane; columns[j].s3 = rows[3].lane; \
    columns[j].s4 = rows[4].lane; columns[j].s5 = rows[5].lane; \
    columns[j].s6 = rows[6].lane; columns[j].s7 = rows[7].lane
#elif TRA_WPT == 16
  #define realT VECTOR(real, 16)
  #define GATHER(j, lane) \
    columns[j].s0 = rows[0].lane;  columns[j].s1 = rows[1].lane; \
    columns[j].s2 = rows[2].lane;  columns[j].s3 = rows[3].lane; \
    columns[j].s4 = rows[4].lane;  columns[j].s5 = rows[5].lane; \
    columns[j].s6 = rows[6].lane;  columns[j].s7 = rows[7].lane; \
    columns[j].s8 = rows[8].lane;  columns[j].s9 = rows[9].lane; \
    columns[j].sA = rows[10].lane; columns[j].sB = rows[11].lane; \
    columns[j].sC = rows[12].lane; columns[j].sD = rows[13].lane; \
    columns[j].sE = rows[14].lane; columns[j].sF = rows[15].lane
#endif

// Without padding, going down the tile's columns meets bank conflicts. Then the stores do it, and otherwise the loads.
#if TRA_PAD == 0
  #define STORED(w) tile[x * TRA_WPT + w][y]
  #define LOADED(w) tile[y * TRA_WPT + w][x]
#else
  #define STORED(w) tile[y * TRA_WPT + w][x]
  #define LOADED(w) tile[x * TRA_WPT + w][y]
#endif

__kernel __attribute__((reqd_work_group_size(TRA_DIM, TRA_DIM, 1)))
void TransposeMatrixFast(const int ld, const __global realT* restrict src, __global realT* dest, const real alpha) {
  __local realT tile[TRA_WPT * TRA_DIM][TRA_DIM + TRA_PAD];
  const long x = (long)get_local_id(0);
  const long y = (long)get_local_id(1);

  // The corner of this group's tile in dest, in blocks of TRA_WPT x TRA_WPT elements.
#if TRA_SHUFFLE == 1
  const long step = (long)get_group_id(0) + (long)get_group_id(1);
  const long left = (long)get_group_id(0) * TRA_DIM;
  const long top = (step >= (long)get_num_groups(0) ? step - (long)get_num_groups(0) : step) * TRA_DIM;
#else
  const long left = (long)get_group_id(0) * TRA_DIM;
  const long top = (long)get_group_id(1) * TRA_DIM;
#endif
  const int pitch = ld / TRA_WPT;

  // Whole blocks change places on their way through the tile.
  #pragma unroll
  for (int _w = 0; _w < TRA_WPT; _w++) {
    const int row = (int)((left + y) * TRA_WPT + _w);
    STORED(_w) = src[(long)row * pitch + top + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  #pragma promote_to_registers
  realT rows[TRA_WPT];
  #pragma unroll
  for (int _w = 0; _w < TRA_WPT; _w++) {
    rows[_w] = LOADED(_w);
  }

  // Each block is then transposed in registers.
  #pragma promote_to_registers
  realT columns[TRA_WPT];
#if TRA_WPT == 1
  columns[0] = rows[0];
#elif TRA_WPT == 2
  GATHER(0, x); GATHER(1, y);
#elif TRA_WPT == 4
  GATHER(0, x); GATHER(1, y); GATHER(2, z); GATHER(3, w);
#elif TRA_WPT == 8
  GATHER(0, s0); GATHER(1, s1); GATHER(2, s2); GATHER(3, s3);
  GATHER(4, s4); GATHER(5, s5); GATHER(6, s6); GATHER(7, s7);
#elif TRA_WPT == 16
  GATHER(0, s0);  GATHER(1, s1);  GATHER(2, s2);  GATHER(3, s3);
  GATHER(4, s4);  GATHER(5, s5);  GATHER(6, s6);  GATHER(7, s7);
  GATHER(8, s8);  GATHER(9, s9);  GATHER(10, sA); GATHER(11, sB);
  GATHER(12, sC); GATHER(13, sD); GATHER(14, sE); GATHER(15, sF);
#endif

  #pragma unroll
  for (int _w = 0; _w < TRA_WPT; _w++) {
    const int row = (int)((top + y) * TRA_WPT + _w);
    dest[(long)row * pitch + left + x] = columns[_w] * alpha;
  }
}
