#include "tools/tune/problems.hpp"

#include "tools/common/cases/cases.hpp"

namespace kgen::tools {
namespace {

using cases::Case;
using cases::Number;
using cases::Request;

/// A random matrix that is rows x columns once its letter, N or T, has been applied.
struct Factor {
  Factor(const Request& request, Case& problem, int rows, int columns, char letter = 'N')
      : transposed(letter == 'T'),
        layout{transposed ? columns : rows, transposed ? rows : columns,
               (transposed ? columns : rows) + request.awkward(3), request.awkward(1)},
        values(problem.random(layout.size())) {}

  Number operator()(int i, int j) const { return values[transposed ? layout.at(j, i) : layout.at(i, j)]; }

  bool transposed;
  cases::Matrix layout;
  cases::Numbers values;
};

/// c = alpha * a * b + beta * c, which gemm, gemv and ger all are.
Operands product(const Request& request, int m, int n, int k, const std::string& letters, bool accumulates) {
  Case problem(request);
  const Factor a(request, problem, m, k, letters[0]);
  const Factor b(request, problem, k, n, letters[1]);
  const Factor c(request, problem, m, n);
  const Number alpha = problem.scalar();
  const Number beta = accumulates ? 1 : (request.seed == 0 ? 0 : problem.scalar());
  problem.terms = k;
  problem.add("a", a.values);
  problem.add("b", b.values);
  problem.add("c", c.values, c.layout.becomes(c.values, [=](int i, int j) {
    Number sum = 0;
    for (int l = 0; l < k; ++l) sum += a(i, l) * b(l, j);
    return alpha * sum + beta * c(i, j);
  }));
  return {problem, {a.layout, b.layout, c.layout}, alpha, beta};
}

/// b = alpha * a + beta * b, which omatcopy and axpy both are.
Operands scaled_sum(const Request& request, int rows, int columns, char letter, Number beta) {
  Case problem(request);
  const Factor a(request, problem, rows, columns, letter);
  const Factor b(request, problem, rows, columns);
  const Number alpha = problem.scalar();
  problem.add("a", a.values);
  problem.add("b", b.values,
              b.layout.becomes(b.values, [=](int i, int j) { return alpha * a(i, j) + beta * b(i, j); }));
  return {problem, {a.layout, b.layout}, alpha, beta};
}

}  // namespace

Operands gemm_operands(const Request& request, const std::string& variant) {
  return product(request, request.m, request.n, request.k, variant, false);
}

Operands gemv_operands(const Request& request, const std::string& variant) {
  if (variant == "T") return product(request, request.n, 1, request.m, "TN", false);
  return product(request, request.m, 1, request.n, "NN", false);
}

Operands ger_operands(const Request& request, const std::string& /*variant*/) {
  return product(request, request.m, request.n, 1, "NT", true);
}

Operands omatcopy_operands(const Request& request, const std::string& variant) {
  if (variant == "T") return scaled_sum(request, request.n, request.m, 'T', 0);
  return scaled_sum(request, request.m, request.n, 'N', 0);
}

Operands axpy_operands(const Request& request, const std::string& /*variant*/) {
  return scaled_sum(request, request.m, 1, 'N', 1);
}

cases::Numbers random_numbers(Type precision, std::size_t count) { return Case({precision, {}}).random(count); }

bool has_kernel_problem(const std::string& family) { return cases::makers().count(family) > 0; }

Case kernel_problem(const std::string& family, const Request& request) { return cases::make(family, request); }

std::string fault_in(const Case& problem, const std::vector<cases::Numbers>& results) {
  return problem.first_error(results);
}

}  // namespace kgen::tools
