// Tiles: matrices in registers, local memory and global memory, and every vendor's instructions for multiplying them.
#pragma once

#include "kgen/tile/copy.hpp"
#include "kgen/tile/instructions/half_pairs.hpp"
#include "kgen/tile/instructions/table.hpp"
#include "kgen/tile/mma.hpp"
#include "kgen/tile/pipeline.hpp"
#include "kgen/tile/reduce.hpp"
