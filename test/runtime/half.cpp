#include "support/data.hpp"

namespace half_tests {

using kgen::BFloat16;
using kgen::Half;

TEST_CASE_TEMPLATE("a 16-bit float rounds to nearest, ties to even, between every two neighbours", T, Half, BFloat16) {
  int wrong = 0;
  for (std::uint16_t bits = 0; std::isfinite(T::from_bits(static_cast<std::uint16_t>(bits + 1))); ++bits) {
    const double low = T::from_bits(bits);
    const double high = T::from_bits(static_cast<std::uint16_t>(bits + 1));
    const double middle = (low + high) / 2;
    const bool right = low < high && T(low).bits() == bits && T(-low).bits() == (bits | 0x8000) &&
                       T(middle).bits() == bits + bits % 2 && T(std::nextafter(middle, low)).bits() == bits &&
                       T(std::nextafter(middle, high)).bits() == bits + 1;
    wrong += right ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(std::isnan(T(std::nan(""))));
  CHECK(static_cast<float>(T(-1e300)) == -INFINITY);
  CHECK(static_cast<float>(T(INFINITY)) == INFINITY);
  CHECK(T(1e-300).bits() == 0);
  CHECK(std::signbit(static_cast<float>(T(-0.0))));
}

TEST_CASE("16-bit floats have the standard encodings") {
  CHECK(Half(1).bits() == 0x3c00);
  CHECK(Half(65519.9).bits() == 0x7bff);
  CHECK(Half(65520).bits() == 0x7c00);
  CHECK(static_cast<float>(Half::from_bits(1)) == 0x1p-24F);
  CHECK(BFloat16(-2.5).bits() == 0xc020);
}

TEST_CASE("host types map to device types") {
  CHECK(kgen::type_of<const std::uint16_t>() == kgen::u16);
  CHECK(kgen::type_of<long long>() == kgen::i64);
  CHECK(kgen::type_of<BFloat16>() == kgen::bf16);
  CHECK(kgen::type_of<std::complex<double>>() == kgen::complex_f64);
}

TEST_CASE_TEMPLATE("the tests' comparison sees one wrong value", T, KGEN_PRECISIONS) {
  using namespace kgen::test;
  const std::vector<T> expected = random_vector<T>(20, 1);
  std::vector<T> actual = random_vector<T>(20, 1);
  CHECK(all_close(actual, expected));
  for (const double wrong : {2.5, std::nan("")}) {
    actual[7] = number<T>(wrong);
    CHECK(all_close(actual, expected).failure.find("1 of 20 values differ; [7]") == 0);
  }
}

}  // namespace half_tests
