// kgen-dump's command line for that family. Try: example-own-dump GROUP=128 --precision d --target cuda
#include <kgen/dump.hpp>

#include "scale.hpp"

int main(int argc, char** argv) { return kgen::dump({scale_family()}, argc, argv); }
