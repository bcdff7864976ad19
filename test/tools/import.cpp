// kgen-import. The judge of its results is the device's compiler, which builds the original.
#include "kgen/support/text.hpp"
#include "support/compilers.hpp"
#include "tools/tool.hpp"

namespace kgen::test::import_tool {

const Tool importer("kgen-import");
const Tool comparer("kgen-compare");
const std::string awkward = shell_word(KGEN_SOURCE_DIR "/test/tools/files/awkward.cl");

std::string reference(const std::string& name) {
  return shell_word(KGEN_SOURCE_DIR "/kernels_golden/reference/" + name + ".cl");
}

bool is_built() {
#ifdef KGEN_HAVE_IMPORT
  return true;
#else
  skip("kgen-import is not built, since libclang 19 was not found");
  return false;
#endif
}

/// Saves a kernel whose body starts at line 2 as k.cl, and gives that name.
std::string saved(const std::string& body, const std::string& before = "") {
  write_file("k.cl",
             before + "__kernel void run(__global int* out, __global const float* in, int n) {\n" + body + "\n}\n");
  return "k.cl";
}

void check_has(const std::string& text, std::initializer_list<const char*> parts) {
  for (const char* part : parts) CHECK_MESSAGE(contains(text, part), part, "\nis not in\n", text);
}

TEST_CASE("the C++ prints what --opencl writes, at any value of its parameter") {
  if (!is_built()) return;
  const InTemporaryFolder folder;
  importer(awkward + " -D WIDTH=4 --opencl four.cl");
  importer(awkward + " -DWIDTH=2 --opencl two.cl");
  CHECK(Tool("imported-awkward")("") == read_file("four.cl"));
  CHECK(Tool("imported-awkward")("WIDTH=2") == read_file("two.cl"));
  if (have_nvrtc()) {
    const std::string cuda = Tool("imported-awkward")("--target cuda");
    CHECK(nvrtc_complaints(detail::replaced(cuda, "half_sqrt", "sqrtf")) == "");
  }
}

TEST_CASE("the C++ keeps the author's names, comments, helpers, tiles, unrolling and hexadecimal") {
  if (!is_built()) return;
  check_has(
      importer(awkward + " -D WIDTH=4"),
      {"// What C does silently", R"((int, WIDTH, "WIDTH", 4, tuned(1, 2, 4, 8, 16))",
       R"(program.constant("TWICE_WIDTH", 2 * WIDTH))", R"(const auto tick = program.function("tick", i32,)",
       R"(f.describe("Counts its calls.");)", "WorkGroup{TWICE_WIDTH}", R"(k.local_tile("rows", i32, {2, WIDTH}))",
       R"(k.unroll("i", WIDTH,)", "b);  // in any order", "in_hex(0x0f0f)"});
  const InTemporaryFolder folder;
  const std::string names = saved(
      "int i;\nconst int k = n, class = 1, EOF = 2, convert = in[0];\n// \"a\\b\" \\\\ é\n"
      "for (i = 0; i < n; i++) out[i] = k + class + EOF + convert;");
  check_has(importer(names), {R"(const auto k = kernel.let("k", n);)", "k + class_ + EOF_ + convert_",
                              R"(kernel.for_("i", 0, n, [&](Value i))", R"(kernel.comment("\"a\\b\" \\\\ é");)"});
}

TEST_CASE("a -D that the C++ cannot follow stays fixed, and the output says why") {
  if (!is_built()) return;
  const InTemporaryFolder folder;
  saved(
      "#if DOUBLED > 4 && defined(FREE)\nconst int size = SIZED + 1;\nint a[size], b[MEASURED];\nS s;\nVECTOR(PASTED) "
      "v = FREE;\n"
      "a[0] = b[0] = s.a[0] = get_global_id(AXIS);\nout[0] = a[0] + b[0] + v.x + sizeof(b) + TESTED + (T)1;\n#endif",
      "#define DOUBLED (2 * TESTED)\n#define JOIN(a, b) a##b\n#define VECTOR(n) JOIN(int, n)\ntypedef struct { int "
      "a[FIELD]; } S;\n");
  check_has(
      importer(
          "k.cl -D TESTED=4 -D PASTED=2 -D FIELD=3 -D FREE=5 -D SIZED=6 -D MEASURED=7 -D AXIS=0 -D T=short -D IDLE=1"),
      {"-D TESTED=4 stays fixed: #if tests it at line 6.", "-D PASTED=2 stays fixed: ## pastes it.",
       "-D FIELD=3 stays fixed", "-D MEASURED=7 stays fixed", "-D AXIS=0 stays fixed", "-D T=short stays fixed",
       "-D IDLE=1 stays fixed", "(int, FREE,", "(int, SIZED,", R"(k.array("a", i32, size))"});
}

TEST_CASE("what #if asks about the device is reported, and -U answers it") {
  if (!is_built()) return;
  const InTemporaryFolder folder;
  saved("#ifdef cl_khr_fp16\nout[0] = 16;\n#else\nout[0] = 32;\n#endif");
  const CommandResult assumed = importer.run("k.cl");
  check_has(assumed.err, {"Here cl_khr_fp16 is defined"});
  check_has(assumed.out, {"Here cl_khr_fp16 is defined", "out[0] = 16;"});
  check_has(importer.run("k.cl -U cl_khr_fp16").out, {"Here cl_khr_fp16 is undefined", "out[0] = 32;"});
}

TEST_CASE("what cannot be expressed is refused at its line") {
  if (!is_built()) return;
  const InTemporaryFolder folder;
  const std::pair<const char*, const char*> rows[] = {
      {"out[0] = 1;\ngoto end;\nend: out[1] = 2;", "k.cl:3: goto cannot be imported"},
      {"__global int* rows[2] = {out, out};\nrows[n]++;", "k.cl:2: an array of pointers can be imported only if"},
      {"switch (n) {\ncase 0: while (n) {\ncase 1: n--; } }", "k.cl:4: a case inside another statement"},
      {"__global int* p = 0;\nif (n) p = out;\nif (p) *p = 1;",
       "k.cl:2: 'p' cannot be imported unless it starts by pointing"},
      {"\n__asm__(\"nop\");", "k.cl:3: assembly cannot be imported"},
      {"out[0] = MISSING;", "k.cl:2: error: use of undeclared identifier 'MISSING'"}};
  for (const auto& [body, cause] : rows) check_has(importer.refusal(saved(body) + " --output k.cpp"), {cause});
  CHECK_FALSE(std::filesystem::exists("k.cpp"));
  check_has(importer.refusal("none.cl"), {"none.cl: cannot read it"});
  check_has(importer.refusal(saved("") + " -o ./k.cl"), {"is the file to import"});
  check_has(importer.refusal("k.cl -D A=1 -D A=2"), {"A is given two different values"});
  check_has(importer.refusal("k.cl --tune --global 64"), {"--tune needs a parameter"});
}

TEST_CASE("--check gives the lines of the OpenCL C, and an import goes on past them") {
  if (!is_built()) return;
  const InTemporaryFolder folder;
  saved(
      "__local int tile[SIDE];\nconst int i = get_local_id(0);\nint unset;\ntile[i] = i;\nout[i] = tile[i ^ 1];\n"
      "if (i < 4) barrier(CLK_LOCAL_MEM_FENCE);\nout[i] += unset;\nout[i] += tile[i + SIDE];");
  const CommandResult found = importer.run("k.cl -D SIDE=8 --check --local SIDE");
  CHECK(found.status == 1);
  check_has(found.out, {"k.cl:6: race: ", "wrote at line 5", "k.cl:7: barrier: ", "k.cl:8: uninitialised: 'unset'",
                        "k.cl:9: bounds: index 8 is outside 'tile'", "k.cl: 4 mistakes in 1 kernel"});
  check_has(importer("k.cl -D SIDE=8"), {"k.unchecked(Check::barrier, [&] {", "// At line 7 of the original"});
  check_has(importer(reference("matmul-tiled") + " -D TILE_SIZE=8 --check"), {": 0 mistakes in 1 kernel"});
}

TEST_CASE("--check accepts a barrier in whole tiles only if a group stays inside its tile") {
  if (!is_built()) return;
  const InTemporaryFolder folder;
  saved(
      "const int first = get_group_id(0) * 32 + get_local_id(0) * 4;\n"
      "if (first < n / 32 * 32) barrier(CLK_LOCAL_MEM_FENCE);");
  check_has(importer("k.cl --check --local 8"), {": 0 mistakes in 1 kernel"});
  const CommandResult found = importer.run("k.cl --check --local 9");
  CHECK(found.status == 1);
  check_has(found.out, {"k.cl:3: barrier: "});
}

TEST_CASE("a byte-order mark and CRLF change nothing") {
  if (!is_built()) return;
  const InTemporaryFolder folder;
  const std::string text = read_file(KGEN_SOURCE_DIR "/test/tools/files/awkward.cl");
  write_file("awkward.cl", "\xEF\xBB\xBF" + detail::replaced(text, "\n", "\r\n"));
  CHECK(importer("awkward.cl -D WIDTH=4") == importer(awkward + " -D WIDTH=4"));
}

TEST_CASE("halves and images give OpenCL C that clang accepts") {
  if (!is_built() || !have_program("clang")) return;
  const InTemporaryFolder folder;
  saved("vstore_half4(vload_half4(n, (const __global half*)in) * 2, 0, (__global half*)out);");
  importer("k.cl --opencl stored.cl");
  CHECK_FALSE(contains(read_file("stored.cl"), "cl_khr_fp16"));
  saved("half2 h = (half2)(in[0], 0.5h);\nh = h * h + (half)1;\n*(__global half2*)out = h;",
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n__constant sampler_t edge = CLK_ADDRESS_CLAMP | "
        "CLK_FILTER_NEAREST;\n"
        "__kernel void copy(image2d_t from, __write_only image2d_t to, int2 at) {\n"
        "  write_imageui(to, at, read_imageui(from, edge, at + get_image_width(from)));\n}\n");
  importer("k.cl --opencl computed.cl");
  check_has(read_file("computed.cl"),
            {"cl_khr_fp16", "h = h * h + (half)1.0f;", "read_imageui(from, edge, at + get_image_width(from))"});
  CHECK(clang_complaints({read_file("stored.cl"), read_file("computed.cl")}) == "");
}

TEST_SUITE("device") {
  TEST_CASE("an import computes what its original does") {
    if (!is_built()) return;
    const InTemporaryFolder folder;
    const std::pair<std::string, const char*> rows[] = {
        {awkward + " -D WIDTH=4", "--global 256 --size out=256*64 --size real=256*32"},
        {reference("transpose") + " -D TRA_DIM=4 -D TRA_WPT=4 -D TRA_PAD=1 -D TRA_SHUFFLE=1",
         "--global 8x8 --arg ld=32 --size src=256 --size dest=256"},
        {reference("ger") + " -D PRECISION=64 -D WGS1=4 -D WGS2=2 -D WPT=2",
         "--global 8x8 --arg max1=15 --arg max2=16 --arg a_ld=16 --size a=1024 --size x=32 --size y=32"}};
    for (const auto& [file, launch] : rows) {
      importer(file + " --opencl new.cl");
      check_has(comparer(file + " new.cl --seconds 0 " + launch), {"They agree."});
    }
  }

  TEST_CASE("--tune passes over the values that change the result") {
    if (!is_built()) return;
    const InTemporaryFolder folder;
    saved("out[get_global_id(0)] = n + SHIFT;");
    const CommandResult tuned = importer.run("k.cl -D SHIFT=0 --tune --global 64");
    CHECK(tuned.status == 0);
    check_has(tuned.err, {"wrong at 64: out: "});
    check_has(tuned.out, {"// Tuned on ", R"((int, SHIFT, "SHIFT", 0,)"});
  }
}

}  // namespace kgen::test::import_tool
