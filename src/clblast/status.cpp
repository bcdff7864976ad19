#include "src/clblast/status.hpp"

#include <algorithm>
#include <cstdio>
#include <new>
#include <string>
#include <string_view>

#include "kgen/support/error.hpp"

namespace kgen::drop_in {
namespace {

struct OperandCodes {
  /// kgen's names for the operands that CLBlast reports by these codes, between spaces.
  const char* names;
  StatusCode invalid;
  StatusCode too_small;
  /// For its ld or its increment.
  StatusCode step;
};

using S = StatusCode;
constexpr OperandCodes operand_codes[] = {
    {" a ap image images ", S::kInvalidMatrixA, S::kInsufficientMemoryA, S::kInvalidLeadDimA},
    {" b columns filters ", S::kInvalidMatrixB, S::kInsufficientMemoryB, S::kInvalidLeadDimB},
    {" c results ", S::kInvalidMatrixC, S::kInsufficientMemoryC, S::kInvalidLeadDimC},
    {" x ", S::kInvalidVectorX, S::kInsufficientMemoryX, S::kInvalidIncrementX},
    {" y z ", S::kInvalidVectorY, S::kInsufficientMemoryY, S::kInvalidIncrementY},
};
constexpr OperandCodes scalar_codes{"", S::kInvalidVectorScalar, S::kInsufficientMemoryScalar, S::kInvalidValue};

/// The codes for "a", which is also the operand of "lda" and "a_offset".
const OperandCodes& codes_for(const ArgumentError& error) {
  std::string name = error.argument();
  name.resize(std::min(name.find('_'), name.size()));
  if (error.cause() == ArgumentCause::leading_dimension) name.erase(0, 2);
  if (error.cause() == ArgumentCause::increment) name.erase(0, 3);
  for (const OperandCodes& codes : operand_codes) {
    if (std::string_view(codes.names).find(" " + name + " ") != std::string_view::npos) return codes;
  }
  return scalar_codes;
}

StatusCode explained(const std::exception& error, StatusCode status) {
  std::fprintf(stderr, "libclblast (kgen): %s\n", error.what());
  return status;
}

StatusCode argument_status(const ArgumentError& error) {
  const OperandCodes& codes = codes_for(error);
  switch (error.cause()) {
    case ArgumentCause::size: return S::kInvalidDimension;
    case ArgumentCause::leading_dimension:
    case ArgumentCause::increment: return codes.step;
    case ArgumentCause::offset:
    case ArgumentCause::too_small: return codes.too_small;
    case ArgumentCause::buffer:
    case ArgumentCause::stride:
    case ArgumentCause::access:
    case ArgumentCause::alignment:
    case ArgumentCause::overlap: return explained(error, codes.invalid);
    case ArgumentCause::enumerator:
    case ArgumentCause::other: break;
  }
  return explained(error, S::kInvalidValue);
}

}  // namespace

StatusCode current_status() noexcept try {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const ArgumentError& error) {
    return argument_status(error);
  } catch (const BuildError& error) {
    return explained(error, S::kOpenCLBuildProgramFailure);
  } catch (const DeviceError& error) {
    return explained(error, error.status() != 0 ? static_cast<StatusCode>(error.status()) : S::kUnknownError);
  } catch (const Error& error) {
    return explained(error, S::kUnknownError);
  }
} catch (const std::bad_alloc&) {
  return S::kOpenCLOutOfHostMemory;
} catch (const std::exception& error) {
  return explained(error, S::kUnexpectedError);
} catch (...) {
  return S::kUnexpectedError;
}

}  // namespace kgen::drop_in
