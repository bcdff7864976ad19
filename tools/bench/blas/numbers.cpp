#include "numbers.hpp"

#include <cstring>

namespace bench::blas {

Numbers::Numbers(char precision, size_t count, const std::function<Wide(size_t)>& value)
    : precision_(precision), bytes_(std::make_shared<std::vector<char>>(count * element_bytes(precision))) {
  for (size_t i = 0; i < count; ++i) {
    const Wide wide = value(i);
    const std::complex<float> narrow(wide);
    const void* parts = precision == 's' || precision == 'c' ? static_cast<const void*>(&narrow) : &wide;
    std::memcpy(&(*bytes_)[i * element_bytes(precision)], parts, element_bytes(precision));
  }
}

Wide Numbers::read(char precision, const void* element) {
  if (precision == 's') return *static_cast<const float*>(element);
  if (precision == 'd') return *static_cast<const double*>(element);
  return precision == 'c' ? Wide(*static_cast<const std::complex<float>*>(element))
                          : *static_cast<const Wide*>(element);
}

}  // namespace bench::blas
