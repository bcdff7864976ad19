// Precedes each plain kernel: vectors of LANES lanes, and a reduction across GROUP work-items, a power of two.
#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
#define floatN PASTE(float, LANES)
#define ucharN PASTE(uchar, LANES)
#define uintN PASTE(uint, LANES)
#define vloadN PASTE(vload, LANES)
#define vstoreN PASTE(vstore, LANES)
#define convert_floatN PASTE(convert_float, LANES)

#define ADD(a, b) ((a) + (b))
#define FOLD4(op, v) op(op((v).x, (v).y), op((v).z, (v).w))
#define FOLD8(op, v) op(FOLD4(op, (v).lo), FOLD4(op, (v).hi))
#define FOLD16(op, v) op(FOLD8(op, (v).lo), FOLD8(op, (v).hi))
#define FOLD_LANES PASTE(FOLD, LANES)

// Leaves the result in `value`, in every work-item. `tile` has GROUP elements.
#if GROUP == 1
#define FOLD_GROUP(op, value, tile)
#else
#define FOLD_GROUP(op, value, tile)                               \
  tile[get_local_id(0)] = value;                                  \
  barrier(CLK_LOCAL_MEM_FENCE);                                   \
  for (int apart = GROUP / 2; apart > 0; apart /= 2) {            \
    const int at = get_local_id(0);                               \
    if (at < apart) tile[at] = op(tile[at], tile[at + apart]);    \
    barrier(CLK_LOCAL_MEM_FENCE);                                 \
  }                                                               \
  value = tile[0];
#endif
