/* Half-precision numbers on the host, as CLBlast's programs name them. This is C99 and C++. */
#ifndef CLBLAST_HALF_H_
#define CLBLAST_HALF_H_

#include <stdint.h>
#include <string.h>

typedef unsigned short half;

/* Rounds towards zero, as CLBlast's does, except that 65536 and above become infinity. A NaN stays one. */
static inline half FloatToHalf(float value) {
  uint32_t bits;
  uint32_t sign;
  uint32_t exponent;
  uint32_t fraction;
  memcpy(&bits, &value, sizeof bits);
  sign = bits >> 16 & 0x8000;
  exponent = bits >> 23 & 0xff;
  fraction = bits & 0x7fffff;
  if (exponent == 255 && fraction != 0) return (half)(sign | 0x7e00 | fraction >> 13);
  if (exponent > 142) return (half)(sign | 0x7c00);
  if (exponent > 112) return (half)(sign | (exponent - 112) << 10 | fraction >> 13);
  return (half)(exponent < 103 ? sign : sign | (fraction | 0x800000) >> (126 - exponent));
}

/* Exact. */
static inline float HalfToFloat(half value) {
  const uint32_t exponent = (uint32_t)value >> 10 & 0x1f;
  const uint32_t fraction = (uint32_t)value & 0x3ff;
  const uint32_t bits = (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
  float magnitude = (float)fraction / 16777216.0f;
  if (exponent != 0) memcpy(&magnitude, &bits, sizeof magnitude);
  return value & 0x8000 ? -magnitude : magnitude;
}

#endif
