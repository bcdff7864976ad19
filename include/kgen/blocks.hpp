// The DSL with its building blocks, images and sub-groups.
#pragma once

#include "kgen/blocks/divisor.hpp"
#include "kgen/blocks/guarded.hpp"
#include "kgen/blocks/loops.hpp"
#include "kgen/blocks/reduce.hpp"
#include "kgen/blocks/scaling.hpp"
#include "kgen/blocks/scan.hpp"
#include "kgen/blocks/tile_load.hpp"
#include "kgen/blocks/vectors.hpp"
#include "kgen/blocks/window.hpp"
#include "kgen/dsl/image.hpp"
#include "kgen/dsl/sub_group.hpp"
#include "kgen/kgen.hpp"
