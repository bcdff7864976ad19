// The twin of histogram.hpp.
#if GROUP == 1
#define COUNT(byte) own[byte]++
#else
#define COUNT(byte) atomic_inc(&own[byte])
#endif
#define COUNT4(v) COUNT((v).x); COUNT((v).y); COUNT((v).z); COUNT((v).w)

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void histogram(const int count, const __global uchar* bytes, __global uint* bins) {
  __local uint own[256];
  for (int bin = get_local_id(0); bin < 256; bin += GROUP) own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const int item = get_global_id(0);
  const int items = get_global_size(0);
  const int vectors = count / 16;
#if GROUP == 1
  const int each = (vectors + items - 1) / items;
  const int first = item * each, end = min(first + each, vectors), step = 1;
#else
  const int first = item, end = vectors, step = items;
#endif
  for (int i = first; i < end; i += step) {
    const uchar16 some = ((const __global uchar16*)bytes)[i];
    COUNT4(some.s0123);
    COUNT4(some.s4567);
    COUNT4(some.s89AB);
    COUNT4(some.sCDEF);
  }
  for (int i = vectors * 16 + item; i < count; i += items) COUNT(bytes[i]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int bin = get_local_id(0); bin < 256; bin += GROUP) atomic_add(&bins[bin], own[bin]);
}
