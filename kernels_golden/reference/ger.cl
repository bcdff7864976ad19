// A += alpha * x * transpose(y), for a matrix of any size.
//
// Build with -DPRECISION=32 or 64, and
//   WGS1, WGS2  work-items along and across A's contiguous dimension
//   WPT         each work-item updates WPT x WPT elements, one global size apart

#if PRECISION == 64
  #pragma OPENCL EXTENSION cl_khr_fp64 : enable
  #define real double
  #define ZERO 0.0
#else
  #define real float
  #define ZERO 0.0f
#endif

// The w-th index that this work-item serves in a dimension.
#define INDEX(dimension, w) (int)get_global_id(dimension) + w * (int)get_global_size(dimension)

// One element of a strided vector, or zero past its end.
real load_element(const __global real* v, const int offset, const int inc, const int size, const int i) {
  if (i < size) {
    return v[offset + i * inc];
  }
  return ZERO;
}

// Adds alpha * u * v to element (i, j), if there is one.
void update_element(__global real* a, const int offset, const int ld, const int max1, const int max2,
                    const int i, const int j, const real alpha, const real u, const real v) {
  if (i < max1 && j < max2) {
    a[offset + j * ld + i] += alpha * u * v;
  }
}

__kernel __attribute__((reqd_work_group_size(WGS1, WGS2, 1)))
void Xger(const int max1, const int max2, const real alpha,
          const __global real* restrict x, const int x_offset, const int x_inc,
          const __global real* restrict y, const int y_offset, const int y_inc,
          __global real* restrict a, const int a_offset, const int a_ld, const int is_rowmajor) {
  // One vector runs along the contiguous dimension, and the other across it.
  if (is_rowmajor != 0) {
    #pragma promote_to_registers
    real along[WPT];
    #pragma promote_to_registers
    real across[WPT];
    #pragma unroll
    for (int _w = 0; _w < WPT; _w++) {
      along[_w] = load_element(y, y_offset, y_inc, max1, INDEX(0, _w));
      across[_w] = load_element(x, x_offset, x_inc, max2, INDEX(1, _w));
    }
    #pragma unroll
    for (int _w1 = 0; _w1 < WPT; _w1++) {
      #pragma unroll
      for (int _w2 = 0; _w2 < WPT; _w2++) {
        update_element(a, a_offset, a_ld, max1, max2, INDEX(0, _w1), INDEX(1, _w2), alpha, along[_w1], across[_w2]);
      }
    }
  } else {
    #pragma promote_to_registers
    real along[WPT];
    #pragma promote_to_registers
    real across[WPT];
    #pragma unroll
    for (int _w = 0; _w < WPT; _w++) {
      along[_w] = load_element(x, x_offset, x_inc, max1, INDEX(0, _w));
      across[_w] = load_element(y, y_offset, y_inc, max2, INDEX(1, _w));
    }
    #pragma unroll
    for (int _w1 = 0; _w1 < WPT; _w1++) {
      #pragma unroll
      for (int _w2 = 0; _w2 < WPT; _w2++) {
        update_element(a, a_offset, a_ld, max1, max2, INDEX(0, _w1), INDEX(1, _w2), alpha, along[_w1], across[_w2]);
      }
    }
  }
}
