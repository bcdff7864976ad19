// Geometric functions, exact literals and 16-bit storage.
#include <cmath>
#include <cstring>
#include <limits>

#include "dsl/on_device.hpp"

namespace kgen::test::device_values {

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class Bits, class T>
Bits bits_of(const T& value) {
  Bits bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

TEST_SUITE("device") {
  TEST_CASE("geometric functions, exact literals, and complex operands of mixed widths") {
    const std::vector<float> floats{std::nextafter(1.0F, 2.0F),    -0.0F, 0x1p-126F, 3.4028235e38F,
                                    static_cast<float>(-infinity), 1e10F};
    const std::vector<double> doubles{std::nextafter(1.0, 2.0), -0.0, 0.1, 1e300, infinity, 5e-324};
    Program program;
    Builder& k = program.kernel("values", WorkGroup{1});
    const Pointer in = k.input("in", f32);
    const Pointer out = k.output("out", f32);
    const Pointer bits = k.output("bits", u64);
    const Value a = k.let("a", in[0].vector(3));
    const Value b = k.let("b", in[3].vector(3));
    out[0].vector(8) =
        make_vector({dot(a, b), length(a), distance(a, b), fast_length(a), fast_distance(a, b), cross(a, b)});
    out[8].vector(4) = make_vector({normalize(a), fast_normalize(a).lane(2)});
    const Value z = k.let("z", make_complex(a.lanes({0, 1}), b.lanes({0, 1})));
    out[12].vector(4) =
        make_vector({real_part(multiply_add(z, z, z.lane(0))), real_part(multiply_add(z, z.lane(0), z.lane(0)))});
    std::vector<std::uint64_t> expected;
    const auto expect = [&](const Value& value, std::uint64_t wanted) {
      bits[expected.size()] = convert(value, u64);
      expected.push_back(wanted);
    };
    for (const float x : floats) expect(bit_cast(k.literal(f32, x), u32), bits_of<std::uint32_t>(x));
    for (const double x : doubles) expect(bit_cast(program.constant("X", x), u64), bits_of<std::uint64_t>(x));
    const Pointer special = program.table("special", std::vector<double>{-infinity, std::nan("")});
    expect(special[convert(in[3], i32) - 1] < -1e308 && isnan(special[convert(in[3], i32)]), 1);
    expect(isnan(k.literal(f32, std::nan(""))), 1);
    expect(bit_cast(k.literal(i32, INT32_MIN), u32), 0x80000000U);
    expect(k.literal(i64, INT64_MIN), 0x8000000000000000U);
    expect(k.literal(u64, UINT64_MAX), UINT64_MAX);
    in_both_styles(program, [&](const Runner& runner) {
      std::vector<float> results(16);
      std::vector<std::uint64_t> patterns(expected.size());
      runner.run("", {std::vector<float>{2, 3, 6, 1, 1, 4}, results, patterns}, Grid{1});
      CHECK(all_close(results,
                      std::vector<double>{29, 7, 3, 7, 3, 6, -2, -1, 2.0 / 7, 3.0 / 7, 6.0 / 7, 6.0 / 7, 5, 10, 5, 7},
                      1e-3));
      CHECK(patterns == expected);
    });
  }

  TEST_CASE_TEMPLATE("16-bit floats round to nearest even, in every kind of place", T, Half, BFloat16) {
    constexpr std::size_t rows = 48;
    const Type type = type_of<T>();
    std::vector<float> values = random_vector<float>(rows, 4, -300, 300);
    const auto gap = static_cast<float>(epsilon<T>());
    const std::vector<float> special{1 + gap / 2,   1 + 3 * gap / 2, 3.4e38F, static_cast<float>(-infinity),
                                     std::nanf(""), -0.0F,           1e-6F};
    std::copy(special.begin(), special.end(), values.begin());
    Program program;
    const Type pair = program.structure("Pair", {{"tag", u8}, {"x", type}});
    Builder& k = program.kernel("storage", WorkGroup{1});
    const Pointer in = k.input("in", f32);
    const Pointer stored = k.output("stored", type);
    const Pointer out = k.output("out", f32);
    const Pointer tile = k.local_tile("tile", type, {2, 16});
    const Pointer pairs = k.local_tile("pairs", pair, 2);
    int at = 0;
    for (const int lanes : {16, 8, 4, 2, 1}) {
      stored[at].aligned_vector(lanes) = in[at].vector(lanes);
      out[at].vector(lanes) = stored[at].vector(lanes);
      at += lanes;
    }
    for (const int lanes : {3, 8}) {
      stored[at].vector(lanes) = in[at].vector(lanes);
      tile(1, 0).vector(lanes) = stored[at].vector(lanes);
      out[at].vector(lanes) = tile(1, 0).aligned_vector(lanes);
      at += lanes;
    }
    k.unroll("_i", at, rows, 1, [&](Value i) {
      tile(1, 5) = in[i];
      pairs[1].field("x") = tile.as(type.vector(4))[5].lane(1);
      stored[i] = 0;
      stored[i] += pairs[1].field("x");
      out[i] = stored[i];
    });
    std::vector<T> expected;
    for (const float value : values) expected.emplace_back(value);
    in_both_styles(program, [&](const Runner& runner) {
      std::vector<T> halves(rows);
      std::vector<float> floats(rows);
      runner.run("", {values, halves, floats}, Grid{1});
      CHECK(all_close(halves, expected, 0));
      CHECK(all_close(floats, expected, 0));
    });
  }
}

}  // namespace kgen::test::device_values
