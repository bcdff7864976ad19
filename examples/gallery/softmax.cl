// The twin of softmax.hpp.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void softmax(const int columns, const int stride, const __global float* restrict in, __global float* restrict out) {
  __local float peaks[GROUP], sums[GROUP];
  const __global float* x = in + get_group_id(0) * stride;
  __global float* y = out + get_group_id(0) * stride;
  const __global floatN* xs = (const __global floatN*)x;
  const int item = get_local_id(0);
  const int vectors = columns / LANES;
  const int tail = vectors * LANES + item;

  floatN tops = -INFINITY;
  for (int i = item; i < vectors; i += GROUP) tops = fmax(tops, xs[i]);
  float peak = FOLD_LANES(fmax, tops);
  for (int i = tail; i < columns; i += GROUP) peak = fmax(peak, x[i]);
  FOLD_GROUP(fmax, peak, peaks)

  floatN parts = 0.0f;
  for (int i = item; i < vectors; i += GROUP) parts += exp(xs[i] - peak);
  float sum = FOLD_LANES(ADD, parts);
  for (int i = tail; i < columns; i += GROUP) sum += exp(x[i] - peak);
  FOLD_GROUP(ADD, sum, sums)

  const float scale = 1.0f / sum;
  for (int i = item; i < vectors; i += GROUP) ((__global floatN*)y)[i] = exp(xs[i] - peak) * scale;
  for (int i = tail; i < columns; i += GROUP) y[i] = exp(x[i] - peak) * scale;
}
