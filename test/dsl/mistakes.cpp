// Each mistake's message, with the author's line.
#include "dsl/draft.hpp"

namespace kgen::test::mistakes {

TEST_CASE_FIXTURE(Draft, "nothing converts silently if information could be lost") {
  const Pointer tile = k.local_tile("tile", i32, {4, 4});
  KGEN_REFUSES("float does not convert to int without losing information: use convert()", tile(0, 0) = x);
  KGEN_REFUSES("float does not convert to int", tile(0, 0) = k.input("floats", f32)[0]);
  KGEN_REFUSES("long does not convert to int", out[0] += k.global_id(0, i64));
  KGEN_REFUSES("int and uint do not mix", n < u);
  KGEN_REFUSES("int and float do not mix", n * x);
  KGEN_REFUSES("a floating literal cannot become int", n * 2.0);
  KGEN_REFUSES("-1 does not fit in uint", u + -1);
  KGEN_REFUSES("256 does not fit in uchar", convert(v, u8) + 256);
  KGEN_REFUSES("16777217 does not fit in float", x + 16777217);
  KGEN_REFUSES("this literal is too large for a float", x * 1e39);
  KGEN_REFUSES("float2 does not match float4: their lanes differ", v + v.lanes({0, 1}));
  KGEN_REFUSES("bool does not convert to int", out[0] = n > 0);
  KGEN_REFUSES("cfloat does not convert to float", k.var("real", f32, make_complex(x, x)));
  CHECK((convert(n, u8) + n).type() == i32);
  CHECK((n + convert(x, f64)).type() == f64);
  CHECK((u + program.constant("TWO", 2)).type() == u32);
  CHECK((x * 0.1).type() == f32);
  CHECK((v < x).type().is_mask());
  CHECK(k.input("halves", f16.vector(2))[0].type().bytes() == 4);
  CHECK(f32.vector(3).bytes() == 16);
}

TEST_CASE_FIXTURE(Draft, "operations refuse operands that they do not apply to") {
  KGEN_REFUSES("'%' does not apply to float", x % 2);
  KGEN_REFUSES("'<<' does not apply to float", x << 1);
  KGEN_REFUSES("'~' does not apply to float", ~x);
  KGEN_REFUSES("'<' does not apply to cfloat", make_complex(x, x) < x);
  KGEN_REFUSES("'+' does not apply to bool", (n > 0) + (n > 1));
  KGEN_REFUSES("'sqrt' does not apply to int", sqrt(n));
  KGEN_REFUSES("'cross' does not apply to float", cross(x, x));
  KGEN_REFUSES("'upsample' does not apply to float", upsample(x, u));
  KGEN_REFUSES("division by zero", n / 0);
  KGEN_REFUSES("int cannot be shifted by 32 bits", n << 32);
  KGEN_REFUSES("this constant arithmetic overflows int", program.constant("BIG", 1 << 30) * 2);
  KGEN_REFUSES("every operand here is a C++ number", kgen::min(1, 2));
  KGEN_REFUSES("a pointer is not a value", out[0] = in);
  KGEN_REFUSES("float is not a condition: compare it", k.if_(x, [] {}));
  KGEN_REFUSES("a condition has one lane", k.if_(v > 0, [] {}));
  KGEN_REFUSES("float4 has no lane 4", v.lane(4));
  KGEN_REFUSES("a vector has 1, 2, 3, 4, 8 or 16 lanes, not 5", make_vector({v, x}));
  KGEN_REFUSES("half is a storage format", convert(x, f16));
  KGEN_REFUSES("there is no such conversion from float to double", saturate(x, f64));
  KGEN_REFUSES("the bits of float cannot be read as long", bit_cast(x, i64));
  KGEN_REFUSES("a mask's lanes cannot be set one by one", k.var("mask", v > 0).lane(0) = true);
}

TEST_CASE_FIXTURE(Draft, "memory refuses what it cannot do") {
  const Pointer tile = k.local_tile("tile", f32, {4, 4});
  const Pointer r = k.registers("r", f32, 4);
  KGEN_REFUSES("'r' is promoted to registers, so its indices must be constant", r[n] = 0);
  KGEN_REFUSES("so its indices must be constant", k.for_("i", 0, 4, [&](Value i) { r[i] = 0; }));
  KGEN_REFUSES("'r' is promoted to registers, so it has no address", r + 1);
  KGEN_REFUSES("'tile' takes 2 indices, not 1", tile[0]);
  KGEN_REFUSES("this view takes 2 indices, not 1", in.view({1, n})[0]);
  KGEN_REFUSES("an index must be a scalar integer, not float", in[x]);
  KGEN_REFUSES("a lane has no address", k.var("copy", v).lane(0).address());
  KGEN_REFUSES("this is a float4 already", tile.as(v.type())[0].vector(2));
  KGEN_REFUSES("a pointer cannot point to bool", in.as(boolean));
  KGEN_REFUSES("an extent must be a constant", k.array("list", f32, n));
  KGEN_REFUSES("an extent must be at least 1, not 0", k.local_tile("none", f32, 0));
  KGEN_REFUSES("an alignment is a power of two", k.local_tile("odd", f32, 4, {}, Align{12}));
  KGEN_REFUSES("transpose_lanes() takes an array of up to 16 vectors", k.transpose_lanes("t", tile));
  KGEN_REFUSES("atomics work on global and local memory", k.atomic(Atomic::add, k.array("a", i32, 1)[0], 1));
  KGEN_REFUSES("'atomic min' does not apply to float", k.atomic(Atomic::min, tile(0, 0), x));
  KGEN_REFUSES("'t' has 4 elements, but 3 values are given", program.table("t", i32, {2, 2}, {1, 2, 3}));
  KGEN_REFUSES("a table holds scalar integers", program.table("t", f16, 1, {1}));
  KGEN_REFUSES("a constant is a real scalar, made of numbers", program.constant("C", n));
}

TEST_CASE_FIXTURE(Draft, "declarations refuse what a device would") {
  KGEN_REFUSES("there is an argument 'n' already", k.scalar("n", f32));
  KGEN_REFUSES("declare the argument 'late' outside loops", k.if_(n, [&] { k.scalar("late", i32); }));
  KGEN_REFUSES("'flag' cannot be passed as bool", k.scalar("flag", boolean));
  KGEN_REFUSES("a kernel takes no private pointer", k.pointer("p", f32, Space::private_, Access::read_only));
  KGEN_REFUSES("constant memory is read-only", k.pointer("p", f32, Space::constant, Access::read_write));
  KGEN_REFUSES("the dimension is 0, 1 or 2, not 3", k.local_id(3));
  KGEN_REFUSES("work-item numbers are integers of 32 or 64 bits, not short", k.global_id(0, i16));
  KGEN_REFUSES("a work-group size must be at least 1, not 0", program.kernel("empty", WorkGroup{0}));
  KGEN_REFUSES("a launch has one to three dimensions", k.global_size({n, n, n, n}));
  KGEN_REFUSES("'rows' exists only in global_size()", out[0] = k.launch_size("rows"));
  KGEN_REFUSES("a global size is made of constants", k.global_size({in[0]}), text());
}

struct Loose {
  char tag;
  float position[3];
};

TEST_CASE_FIXTURE(Draft, "structs are checked against the host's") {
  const Type type = program.structure("Body", {{"tag", i8}, {"position", f32.vector(3)}});
  KGEN_REFUSES("Body.position is at byte 16 on the device, but at 4", check_layout<Loose>(type, {0, 4}));
  KGEN_REFUSES("Body takes 32 bytes on the device, but 16 on the host", check_layout<Loose>(type, {0, 16}));
  KGEN_REFUSES("Body has no field 'mass'", k.var("body", type).field("mass"));
  KGEN_REFUSES("the field 'tag' takes no index", k.var("body", type).field("tag", 0));
  KGEN_REFUSES("there is a field 'a' already", program.structure("Twice", {{"a", i8}, {"a", i8}}));
  KGEN_REFUSES("there are no vectors of Body", type.vector(2));
}

TEST_CASE_FIXTURE(Draft, "control flow refuses what has no meaning") {
  const auto nothing = [](Value) {};
  KGEN_REFUSES("break_() is outside any loop", k.break_());
  KGEN_REFUSES("continue_() cannot leave an unrolled loop", k.unroll("_w", 2, [&](Value) { k.continue_(); }));
  KGEN_REFUSES("an unrolled loop's count must be a constant", k.unroll("_w", n, nothing));
  KGEN_REFUSES("a loop's step cannot be 0", k.for_("i", 0, n, 0, nothing));
  KGEN_REFUSES("this loop's counter overflows int", k.unroll("_w", 0, INT32_MAX, 1 << 30, nothing));
  KGEN_REFUSES("cannot hold statements", k.do_while([] {}, [&] { return k.let("more", n > 0); }));
  KGEN_REFUSES("'draft' returns nothing", k.return_(n));
  KGEN_REFUSES("'f' must return a float", program.function("f", f32, [](Builder& f) { f.return_(); }));
  Branch branch = k.if_(n, [] {});
  out[0] = 1;
  KGEN_REFUSES("else must follow its if_() directly", std::move(branch).else_([] {}));
  KGEN_REFUSES("'f' can end without returning a int", program.function("f", i32, [](Builder&) {}), text());
}

TEST_CASE_FIXTURE(Draft, "formats and raw text are checked against their operands") {
  KGEN_REFUSES("the format's '%d' does not print a float", k.print("%d", {x}));
  KGEN_REFUSES("the format's '%d' does not print a long", k.print("%d", {convert(n, i64)}));
  KGEN_REFUSES("the format's '%lld' does not print a long", k.print("%lld", {convert(n, i64)}));
  KGEN_REFUSES("the format's '%f' has no argument", k.print("%f"));
  KGEN_REFUSES("the format has fewer conversions than arguments", k.print("100%%", {n}));
  KGEN_REFUSES("the format ends inside a conversion", k.print("100%"));
  KGEN_REFUSES("there is no operand for $1", k.raw("f($0, $1);", {Bind::in(n)}));
  KGEN_REFUSES("an immediate must be a constant", k.assembly("bar.sync $0;", {Bind::immediate(n)}));
  KGEN_REFUSES("this float4 cannot be bound", k.assembly("mov $0;", {Bind::in(v)}));
}

}  // namespace kgen::test::mistakes
