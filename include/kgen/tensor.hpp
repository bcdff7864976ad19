// Matrix fragments and staged copies: one description for tensor cores and for any other device.
#pragma once

#include "kgen/kgen.hpp"
#include "kgen/tensor/accumulator.hpp"
#include "kgen/tensor/pipeline.hpp"
#include "kgen/tensor/writer.hpp"
