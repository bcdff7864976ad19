// Running generated kernels through OpenCL. Define your CL_HPP_* settings before including this: kgen defines none.
#pragma once

#include "kgen/ir/type_of.hpp"
#include "kgen/runtime/device.hpp"
#include "kgen/runtime/launcher.hpp"
#include "kgen/runtime/module.hpp"
