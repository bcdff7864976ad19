// What C does silently, and the DSL does not. Each work-item writes 64 integers and 32 floats.

#define SWAP_PAIRS(v) (v).yxwz
#define FIRST_TWICE(v) (v).xxyy
#define EACH(i, n) for (int i = 0; i < (n); ++i)
#define CLAMP_LOW(x) do { if ((x) < 0) (x) = 0; } while (0)
#define LARGER(a, b) ({ const int first = (a), second = (b); first > second ? first : second; })
#define MASK 0x0f0f
#define SCALE (1.0f / 3.0f)
#define TWICE_WIDTH (2 * WIDTH)

typedef struct {
  uchar tag;
  float weights[2][2];
  bool on;
  int2 at;
} Sample;

typedef union {
  uint bits;
  float real;
} Word;

enum Colour { red = 2, green, blue = green * 3 };
enum Flag { top_bit = 0x80000000 };

__constant short steps[2][3] = {{1, -2}, 3, 4, 5};
__constant float2 corners[] = {(float2)(0.5f), {1, 2}};
__constant Sample samples[] = {{7, {1, 2, 3}, true, (int2)(4, 5)}, {8}};
__constant uchar bias = 200;

int later(int* counter);

// Counts its calls.
int tick(int* counter) { return ++*counter * 10; }

int classify(int n) {
  int result = 0;
  switch (n) {
    case 0: result += 1;
    case 1: {
      result += 2;
      break;
    }
    default: result = -1;
    case 2 + 1:
      if (n > 5) break;
      result += 8;
      break;
    case blue: return 99;
  }
  return result;
}

Sample heavier(Sample sample, float by) {
  sample.weights[1][0] += by;
  sample.on = by > 0;
  return sample;
}

int second_row(const int (*rows)[2], int column) { return rows[1][column]; }

int corner(const int rows[2][2], const int picks[]) { return rows[*picks++ & 1][*(picks + 1) & 1]; }

void conversions(int a, int b, float x, __global int* out, __global float* real) {
  const uint u = a;
  uchar byte = a;
  char small = b;
  *out++ = a < u - 5;
  *out++ = -1 < u;
  *out++ = (byte + small) / 2 + (byte << 3) + ~byte + bias;
  byte += 250;
  small *= 1.5f;
  *out++ = byte * 1000 + small;
  *out++ = a / 3u + b % -7 + (u >> 33) + (a << (b & 63));
  *out++ = (long)a * b * 100000 >> 20;
  *out++ = (a > b) + !a - (b ? 4 : 5) + (bool)x + 'a' + sizeof(Sample) + green;
  *out++ = a & MASK | ~0xffu & b;
  *out++ = abs(a > b ? small : (char)-128) - 200 > 0;
  *out++ = clz(byte + small) + mul24(byte + byte, 3) + add_sat(byte, (uchar)99);
  *out++ = (ushort)a * (ushort)(b & 0x7fff) % 1009;
  *out++ = any(a) + any(a > b) + select(1, 2, b) + (x * 100 == 0.1);
  *real++ = x * 0.1 + a / 2 + b / 2.0f;
  *real++ = x * SCALE + TWICE_WIDTH * M_PI_F + FLT_EPSILON;
  *real++ = a > b ? a : x;
  *real++ = fmin(x, INFINITY) + isnan(NAN) + mad(x, 2, 1) + half_sqrt(fabs(x));
  Word word;
  word.real = x;
  word.bits ^= 0x80000000;
  *real++ = word.real + as_float(as_int(x) + 1);
  float whole;
  *real++ = fract(x * 9, &whole);
  *real++ = whole + sincos(x, &whole) * 0;
  *real = whole;
}

void effects(int a, int b, __global int* out) {
  int n = 0, i = 0, list[6] = {a, b};
  out[i++] = n + tick(&n) + n;
  out[i++] = a > b && tick(&n);
  out[i++] = a > 0 || later(&n) > 20;
  out[i++] = b > 0 ? tick(&n) : n--;
  out[i++] = (n += 2, n * 3);
  list[n & 3]++;
  out[i++] = list[2] = list[4] += 5;
  out[i++] = list[0]-- + --list[1] + list[3];
  for (int j = 0, k = 9; j < k; j++, k -= 2) {
    if (j == (a & 3)) continue;
    n += j * k;
  }
  while (n-- > 12) list[5]++;
  do {
    if (n & 1) continue;
    list[5] += 3;
  } while (--n > 0);
  out[i++] = list[5];
  int end = 6, j;
  for (j = 0; j < end; j++) end -= list[j] & 1;
  out[i++] = j;
  for (uint down = 3; down < 4; down--) end += down;
  for (j = 5; j >= -1; j -= 2) end = end * 2 + j;
  CLAMP_LOW(b);
  out[i++] = LARGER(end++, b) + LARGER(a, 3);
  out[i++] = classify(a & 15) + classify(b & 3) * 100;
  const int grid[2][2] = {1, a, b};
  out[i] = second_row(grid, a & 1) + steps[a & 1][(uint)b % 3] + corner(grid, list);
}

void vectors(int a, int b, float x, __global int* out, __global float* real) {
  float4 v = (float4)((float2)(x, a), 3, b);
  v = SWAP_PAIRS(v) + FIRST_TWICE(v + 1);
  v.xz = v.zx;
  v.hi.y *= 2;
  v.lo += corners[a & 1];
  vstore4(v > 2 ? v : -v, 0, real);
  vstore3(select(v.xyz, (float3)(1), (uint3)(a, b, 0)), 2, real);
  real[4] = v[a & 3] + ((float*)&v)[1];
  uchar4 bytes = (uchar4)(a, b, 200, 1) + (uchar4)(100);
  vstore4(convert_int4(bytes >> (uchar4)(b)) + convert_int4(bytes / (uchar)3), 0, out);
  vstore4((v > 0) + !convert_int4(v) * 2 + ((v < 9) & (v > -9)), 1, out);
  out[8] = as_int(convert_uchar4_sat_rte(v)) ^ all(bytes > (uchar)50);
  vstore2((int2)(a > b), 5, out);
  Sample sample = {a, {{x}, {1, 2}}};
  sample = heavier(sample, x);
  const Sample both[3] = {[2] = sample, [0] = {.on = 1, .tag = 3, .at = (int2)(a, b)}};
  out[12] = both[2].tag + both[0].at.y + both[0].on + both[1].at.x + both[0].tag;
  real[5] = sample.weights[1][0] + sample.on + sample.tag + samples[b & 1].weights[0][1] + samples[0].at.y;
}

int* nth(int* list, uchar n) {
  list += n;  // by at most 255
  return list;
}

void pointers(int a, int b, __global int* out) {
  int low[2] = {a, b}, high[2] = {3, 4};
  int* const halves[2] = {low, high};
  *nth(halves[a & 1], 256 + (b & 1)) += 100;
  out[0] = halves[0][1] * 3 + *nth(high, 1) + low[0] - high[0];
}

void corners_of_c(int a, int b, __global int* out) {
  bool seen = a > b;
  seen |= b & 2;
  const uchar4 bytes = (uchar4)(a, b, 200, 1);
  out[0] = seen + ((uint)a << (MASK - 3)) + (((ulong)a * -7) >> 40) + (-bytes).y + as_uchar3(b).z;
  out[1] = (b & top_bit) == top_bit;
}

int later(int* counter) { return tick(counter) + 1; }

__kernel __attribute__((reqd_work_group_size(TWICE_WIDTH, 1, 1)))
void awkward(__global const int* in, __global const float* xs, __global int* out, __global float* real) {
  __local int rows[2][WIDTH];
  __local int total;
  const size_t id = get_global_id(0);
  const int lid = get_local_id(0);
  int a, b;
  a = in[id] - 20;
  b = *(in + (id ^ 1)) * 37 - 999;
  out += id * 64;
  real += id * 32;
  conversions(a, b, xs[id], out, real);
  effects(a, b, out + 16);
  vectors(a, b, xs[id], out + 32, real + 16);
  pointers(a, b, out + 49);
  corners_of_c(a, b, out + 50);

  if (lid == 0) total = 0;
  rows[lid / WIDTH][lid % WIDTH] = a;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&total, b);  // in any order
  barrier(CLK_LOCAL_MEM_FENCE);
  volatile __local int* cursor;
  if (a & 1) cursor = rows[1]; else cursor = &rows[0][0];
  int sum = total;
#pragma unroll
  EACH(i, WIDTH) sum += cursor[i] * i;
  for (__global int* p = out; p < out + 4; ++p) sum += *p + (p - out);
  out[48] = sum;
}
