// The memory-bound routines of kgen::Blas, beside a buffer copy and CLBlast. Scalars are 1, and beta is 0.
#include "blas_contender.hpp"
#include "data.hpp"
#include "peers/clblast.hpp"

namespace bench::memory_bound_suite {
namespace {

constexpr kgen::Layout layout = kgen::Layout::col_major;

/// What differs between the routines. Each call takes the output buffer.
template <class T>
struct Routine {
  const char* name;
  std::string label;
  std::size_t elements_moved;
  std::size_t terms;
  /// What the output holds before the call.
  Random<T> initial;
  Samples samples;
  std::function<void(const cl::Buffer&)> ours;
  std::function<int(cl_mem, cl_command_queue*)> clblast = {};
};

template <class T>
void compare(const Session& session, const kgen::Blas& blas, char precision, const Routine<T>& routine) {
  const std::size_t bytes = routine.elements_moved * sizeof(T);
  Comparison comparison{
      routine.name, precision, routine.label, Unit::bytes, static_cast<double>(bytes), tolerance<T>(routine.terms)};
  const DeviceArray<T> output(session, routine.initial);
  add_kgen(
      comparison, session, blas, [&] { routine.ours(output.buffer()); }, [&] { return routine.samples.error(output); });
  session.add_buffer_copy(comparison, bytes);
#ifdef KGEN_HAVE_CLBLAST
  if (routine.clblast && session.wants("clblast")) {
    const DeviceArray<T> theirs(session, routine.initial);
    add_clblast(
        comparison, session,
        [&routine, theirs](cl_command_queue* queue) { return routine.clblast(theirs.buffer()(), queue); },
        [&routine, theirs] { return routine.samples.error(theirs); });
  }
#endif
  session.compare(comparison);
}

#ifdef KGEN_HAVE_CLBLAST
#define WITH_CLBLAST(call)      \
  if constexpr (clblast_has<T>) \
  routine.clblast = [&](cl_mem out, cl_command_queue* queue) { return static_cast<int>(call); }
#else
#define WITH_CLBLAST(call)
#endif

struct Transpose {
  template <class T>
  static void run(const Session& session, const kgen::Blas& blas, char precision, std::size_t m, std::size_t n) {
    const Random<T> host(session.fitting(sizeof(T), {m, n}), 1);
    const DeviceArray<T> a(session, host);
    for (const std::string& op : session.ops({"T"})) {
      if (op.size() != 1) continue;
      const bool straight = op == "N";
      const std::size_t ldb = straight ? m : n;
      Routine<T> routine{"transpose",
                         Shape{m, n}.text(2) + (straight ? " N" : ""),
                         2 * m * n,
                         1,
                         {m * n, 2},
                         {ldb, m * n / ldb,
                          [&](std::size_t i, std::size_t j) { return widen(host[straight ? j * m + i : i * m + j]); }},
                         [&](const cl::Buffer& b) {
                           blas.omatcopy<T>(layout, op_from(op[0]), m, n, 1, {a.buffer(), 0, m}, {b, 0, ldb});
                         }};
      WITH_CLBLAST(clblast::Omatcopy(clblast::Layout::kColMajor, clblast_op(op[0]), m, n, T(1), a.buffer()(), 0, m, out,
                                     0, ldb, queue));
      compare(session, blas, precision, routine);
    }
  }
};

struct Ger {
  template <class T>
  static void run(const Session& session, const kgen::Blas& blas, char precision, std::size_t m, std::size_t n) {
    const Random<T> host_a(session.fitting(sizeof(T), {m, n}), 1);
    const Random<T> host_x(m, 2);
    const Random<T> host_y(n, 3);
    const DeviceArray<T> x(session, host_x);
    const DeviceArray<T> y(session, host_y);
    const auto updated = [&](std::size_t i, std::size_t j) {
      return widen(host_a[j * m + i]) + widen(host_x[i]) * widen(host_y[j]);
    };
    const auto ours = [&](const cl::Buffer& a) {
      if constexpr (is_complex<T>) {
        blas.geru<T>(layout, m, n, 1, {x.buffer(), 0, 1}, {y.buffer(), 0, 1}, {a, 0, m});
      } else {
        blas.ger<T>(layout, m, n, 1, {x.buffer(), 0, 1}, {y.buffer(), 0, 1}, {a, 0, m});
      }
    };
    Routine<T> routine{"ger", Shape{m, n}.text(2), 2 * m * n + m + n, 1, host_a, {m, n, updated}, ours};
    if constexpr (!is_complex<T>) {
      WITH_CLBLAST(clblast::Ger(clblast::Layout::kColMajor, m, n, T(1), x.buffer()(), 0, 1, y.buffer()(), 0, 1, out, 0,
                                m, queue));
    }
    compare(session, blas, precision, routine);
  }
};

struct Gemv {
  template <class T>
  static void run(const Session& session, const kgen::Blas& blas, char precision, std::size_t m, std::size_t n) {
    const Random<T> host_a(session.fitting(sizeof(T), {m, n}), 1);
    const DeviceArray<T> a(session, host_a);
    for (const std::string& op : session.ops({"N", "T"})) {
      if (op.size() != 1) continue;
      const bool straight = op == "N";
      const Random<T> host_x(straight ? n : m, 2);
      const DeviceArray<T> x(session, host_x);
      const std::size_t length = straight ? m : n;
      const auto product = [&](std::size_t i, std::size_t) {
        Wide sum = 0;
        for (std::size_t p = 0; p < host_x.size(); ++p)
          sum += widen(host_a[straight ? p * m + i : i * m + p]) * widen(host_x[p]);
        return sum;
      };
      Routine<T> routine{
          "gemv",
          Shape{m, n}.text(2) + " " + op,
          m * n + m + n,
          host_x.size(),
          {length, 3},
          {length, 1, product, host_x.size()},
          [&](const cl::Buffer& y) {
            blas.gemv<T>(layout, op_from(op[0]), m, n, 1, {a.buffer(), 0, m}, {x.buffer(), 0, 1}, 0, {y, 0, 1});
          }};
      WITH_CLBLAST(clblast::Gemv(clblast::Layout::kColMajor, clblast_op(op[0]), m, n, T(1), a.buffer()(), 0, m,
                                 x.buffer()(), 0, 1, T(0), out, 0, 1, queue));
      compare(session, blas, precision, routine);
    }
  }
};

struct Axpy {
  template <class T>
  static void run(const Session& session, const kgen::Blas& blas, char precision, std::size_t n,
                  std::size_t /*unused*/) {
    const Random<T> host_x(session.fitting(sizeof(T), {n}), 1);
    const Random<T> host_y(n, 2);
    const DeviceArray<T> x(session, host_x);
    Routine<T> routine{"axpy",
                       std::to_string(n),
                       3 * n,
                       1,
                       host_y,
                       {n, 1, [&](std::size_t i, std::size_t) { return widen(host_y[i]) + widen(host_x[i]); }},
                       [&](const cl::Buffer& y) {
                         blas.axpy<T>(n, 1, {x.buffer(), 0, 1}, {y, 0, 1});
                       }};
    WITH_CLBLAST(clblast::Axpy(n, T(1), x.buffer()(), 0, 1, out, 0, 1, queue));
    compare(session, blas, precision, routine);
  }
};

template <class Kind>
void run(const Session& session) {
  const std::size_t side = session.on_gpu() ? 8192 : 4096;
  std::vector<Shape> shapes = {{side, side}, {side - 1, side + 1}};
  if (std::is_same_v<Kind, Gemv>) shapes.insert(shapes.end(), {{side * side / 128, 128}, {128, side * side / 128}});
  if (std::is_same_v<Kind, Axpy>) shapes = {{side * side}};
  const kgen::Blas blas = blas_for(session);
  for_each_precision(session.precisions("s"), [&](auto zero, char precision) {
    for (const Shape& shape : session.shapes(shapes))
      Kind::template run<decltype(zero)>(session, blas, precision, shape.m, shape.n);
  });
}

const Suite transpose("transpose", "Blas::omatcopy, beside a buffer copy and CLBlast", run<Transpose>);
const Suite ger("ger", "Blas::ger, beside a buffer copy and CLBlast", run<Ger>);
const Suite gemv("gemv", "Blas::gemv, beside a buffer copy and CLBlast", run<Gemv>);
const Suite axpy("axpy", "Blas::axpy, beside a buffer copy and CLBlast", run<Axpy>);

}  // namespace
}  // namespace bench::memory_bound_suite
