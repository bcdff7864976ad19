#include "case.hpp"

#include "../peers/cublas.hpp"

namespace bench::blas {

Numbers Case::random(std::initializer_list<size_t> sizes, unsigned seed) const {
  const size_t count = session_.fitting(Numbers::element_bytes(precision), sizes);
  const Random<float> real(count, seed);
  const Random<float> imaginary(count, seed + 8);
  return numbers(count, [&](size_t i) { return Wide(real[i], imaginary[i]); });
}

Numbers Case::near_identity(const LowerTriangle& where) const {
  const Numbers values = random({where.ld(), n}, 1);
  std::vector<bool> on_diagonal(where.size());
  for (size_t i = 0; i < n; ++i) on_diagonal[where.index(i, i)] = true;
  const double scale = 0.125 / static_cast<double>(n);
  return numbers(where.size(),
                 [&](size_t i) { return on_diagonal[i] ? 1 + scale * values[i].real() : scale * values[i]; });
}

Check Case::sampled(size_t rows, size_t columns, size_t terms,
                    const std::function<Wide(size_t, size_t)>& expected) const {
  return [samples = Samples(rows, columns, expected, terms), letter = precision](const Read& read) {
    return samples.error_of([&](size_t index) {
      Wide element;
      read(index * Numbers::element_bytes(letter), Numbers::element_bytes(letter), &element);
      return Numbers::read(letter, &element);
    });
  };
}

void Case::add_cublas([[maybe_unused]] Comparison& comparison, [[maybe_unused]] const std::string& routine,
                      [[maybe_unused]] const Work& work) const {
#ifdef KGEN_BENCH_CUBLAS
  cublasHandle_t handle = cublas_for(session_);
  if (handle == nullptr || (precision != 's' && precision != 'd')) return;
  const CudaArray<char> a_bytes(work.a.bytes());
  const CudaArray<char> b_bytes(work.b.bytes());
  const CudaArray<char> c_bytes(work.out.bytes());
  const auto run = [=, m = static_cast<int>(n)](auto zero) {
    using T = decltype(zero);
    const T one = 1;
    const auto* a = reinterpret_cast<const T*>(a_bytes.data());
    const auto* b = reinterpret_cast<const T*>(b_bytes.data());
    auto* c = reinterpret_cast<T*>(c_bytes.data());
    const auto left = CUBLAS_SIDE_LEFT;
    const auto lower = CUBLAS_FILL_MODE_LOWER;
    const auto plain = CUBLAS_OP_N;
    const auto stored = CUBLAS_DIAG_NON_UNIT;
#define CUBLAS(name) std::get<sizeof(T) / 8>(std::pair(&cublasS##name##_v2, &cublasD##name##_v2))
    if (routine == "gemm") return CUBLAS(gemm)(handle, plain, plain, m, m, m, &one, a, m, b, m, &zero, c, m);
    if (routine == "symm") return CUBLAS(symm)(handle, left, lower, m, m, &one, a, m, b, m, &zero, c, m);
    if (routine == "syrk") return CUBLAS(syrk)(handle, lower, plain, m, m, &one, a, m, &zero, c, m);
    if (routine == "syr2k") return CUBLAS(syr2k)(handle, lower, plain, m, m, &one, a, m, b, m, &zero, c, m);
    if (routine == "trmm") return CUBLAS(trmm)(handle, left, lower, plain, stored, m, m, &one, a, m, c, m, c, m);
    return CUBLAS(trsm)(handle, left, lower, plain, stored, m, m, &one, a, m, c, m);
#undef CUBLAS
  };
  const auto read = [c_bytes](size_t offset, size_t bytes, void* to) {
    require_success(cudaMemcpy(to, c_bytes.data() + offset, bytes, cudaMemcpyDeviceToHost));
  };
  comparison.contenders.push_back(
      on_cuda([run, single = precision == 's'] { require_success(single ? run(0.0F) : run(0.0)); },
              [read, &work] { return work.check(read); }));
#endif
}

void Case::compare(const std::string& routine, const Work& work, const Calls& calls, Ceiling ceiling) const {
  const bool complex = precision == 'c' || precision == 'z';
  const bool single = precision == 's' || precision == 'c';
  const size_t element_bytes = Numbers::element_bytes(precision);
  const size_t amount = work.amount * (work.unit == Unit::bytes ? element_bytes : complex ? 8 : 2);
  const std::string& alone = session_.choices().first_call_of;
  Comparison comparison{"blas",
                        precision,
                        routine + " " + work.label,
                        alone.empty() ? work.unit : Unit::first_call,
                        static_cast<double>(amount),
                        single ? tolerance<float>(work.terms) : tolerance<double>(work.terms)};
  comparison.group = "all of BLAS";

  std::vector<size_t> offsets;
  for (size_t item = 0; item < batch_count; ++item) offsets.push_back(item * work.stride);
  const Numbers ones = numbers(batch_count, [](size_t) { return 1; });
  const Numbers zeros = numbers(batch_count, [](size_t) { return 0; });
  const cl::Buffer scratch =
      make_buffer(session_, nullptr, routine == "gemm" ? 3 * (n + 256) * (n + 256) * element_bytes : 1);
  const auto own = [&](const Numbers& like) { return make_buffer(session_, like.data(), like.bytes().size()); };
  const auto add = [&](const std::string& name, const Call& call) {
    if (!call || !session_.wants(name) || (!alone.empty() && alone != name)) return;
    const cl::Buffer out = own(work.out);
    const auto run = [&, out, a = own(work.a), b = own(work.b)] {
      cl_command_queue queue = session_.queue()();
      const Arguments arguments{n, a(), b(), out(), scratch(), offsets.data(), ones.data(), zeros.data(), &queue};
      check_status(static_cast<cl_int>(call(arguments)), "the routine");
    };
    const auto read = [this, out](size_t offset, size_t bytes, void* to) {
      check_status(session_.queue().enqueueReadBuffer(out, CL_TRUE, offset, bytes, to), "a read");
    };
    comparison.contenders.push_back(session_.on_queue(name, run, [&work, read] { return work.check(read); }));
  };
  add("kgen", calls.ours);
  add("clblast", calls.theirs);
  if (ceiling == Ceiling::copy) session_.add_buffer_copy(comparison, amount);
  if (ceiling == Ceiling::cublas) add_cublas(comparison, routine, work);
  check_status(session_.queue().finish(), "clFinish");
  session_.compare(comparison);
}

}  // namespace bench::blas
