// kgen-compare: whether two OpenCL C files compute the same, and how fast.
#include <array>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "kgen/compare.hpp"
#include "kgen/tune/worker.hpp"
#include "tools/compare/flags.hpp"

namespace kgen::tools::compare {
namespace {

using detail::Json;

enum class Status { agree, differ, bad_input };

Json json_of(const CompareResult& result) {
  constexpr std::array verdicts = {"identical", "close", "reordered", "varies", "different", "overrun"};
  Json buffers = Json::array();
  for (const ComparedBuffer& buffer : result.buffers) {
    buffers.push_back({{"name", buffer.name},
                       {"type", buffer.type},
                       {"verdict", verdicts.at(static_cast<std::size_t>(buffer.verdict))},
                       {"written", buffer.written},
                       {"differing", buffer.differing},
                       {"first", buffer.differing > 0 ? Json(buffer.first) : Json()},
                       {"ulps", buffer.ulps}});
  }
  return {{"agree", result.agree()},           {"buffers", buffers},      {"old_seconds", result.old_seconds},
          {"new_seconds", result.new_seconds}, {"speed", result.speed()}, {"report", result.text()}};
}

/// Kernels run in another process, since on a CPU one that strays far takes its process with it.
class Session {
 public:
  explicit Session(const Flags& flags)
      : flags_(flags), request_(flags.request()), sets_(request_.sweep()), worker_([this](const Json& asked) {
          return asked.is_number() ? run_original(sets_[asked.get<std::size_t>()]) : run_new();
        }) {}

  Status run() {
    std::array<std::size_t, 3> counts{};
    for (std::size_t i = 0; i < sets_.size(); ++i) ++counts.at(static_cast<std::size_t>(compare(i)));
    const auto [agree, differ, bad] = counts;
    if (sets_.size() > 1 && !flags_.json) {
      std::cout << agree << " of " << sets_.size() << " combinations agree"
                << (bad > 0 ? "; " + std::to_string(bad) + " could not be compared" : "") << ".\n";
    }
    return differ > 0 ? Status::differ : bad > 0 ? Status::bad_input : Status::agree;
  }

 private:
  Status compare(std::size_t set) {
    std::string title;
    for (const auto& [name, value] : sets_[set]) {
      if (request_.defines.at(name).size() > 1) title += (title.empty() ? "" : " ") + name + "=" + value;
    }
    const auto refuse = [&](const std::string& cause) {
      std::cerr << "kgen-compare: " << title << (title.empty() ? "" : ": ") << cause << std::endl;
      return Status::bad_input;
    };
    const detail::Reply original = worker_.ask(set, flags_.timeout);
    if (is_death(original)) {
      return refuse(request_.old_file + " " + original.cause +
                    ". Its buffers may be too small for its scalars: give them with --size and --arg");
    }
    if (!original.ok()) return refuse(original.cause);
    const detail::Reply reply = worker_.ask("new", flags_.timeout + request_.settings.seconds);
    if (reply.outcome == detail::Outcome::refused) return refuse(reply.cause);
    const std::string fault = request_.new_file + (is_death(reply) ? " " : ": ") + reply.cause;
    Json found = reply.ok() ? reply.answer : Json{{"agree", false}, {"report", fault + "\nThey differ.\n"}};
    found["defines"] = sets_[set];
    if (flags_.json) {
      std::cout << detail::json_text(found, -1) << std::endl;
    } else {
      std::cout << (title.empty() ? "" : "== " + title + "\n") << found["report"].get<std::string>() << std::flush;
    }
    return found["agree"] == true ? Status::agree : Status::differ;
  }

  static bool is_death(const detail::Reply& reply) {
    return reply.outcome == detail::Outcome::crashed || reply.outcome == detail::Outcome::silent;
  }

  Json run_original(const Macros& macros) {
    const KernelText original = request_.source(request_.old_file, macros);
    const KernelText candidate = request_.source(request_.new_file, macros);
    const ComparePlan plan = request_.plan(macros);
    comparer_.emplace(make_queue(choose_device(flags_.device)), original, candidate, plan);
    return {};
  }

  Json run_new() {
    try {
      detail::comparing::Comparer& comparer = comparer_.value();  // NOLINT(bugprone-unchecked-optional-access)
      CompareResult result = comparer.check();
      comparer.time(result);
      return json_of(result);
    } catch (const ArgumentError& error) {
      throw ParameterError(error.what());  // which a worker reports as a refusal, and not as a failure
    }
  }

  const Flags& flags_;
  Request request_;
  std::vector<Macros> sets_;
  std::optional<detail::comparing::Comparer> comparer_;
  detail::Worker worker_;
};

Status run(int argc, char** argv) {
  CLI::App app(
      "Runs two OpenCL C files on the same inputs, compares every buffer, and times both.\n"
      "The exit status is 0 if they agree, 1 if they differ, and 2 on bad input.",
      "kgen-compare");
  detail::CommonFlags common;
  common.declare(app);
  Flags flags;
  flags.declare(app);
  detail::parse_command_line(app, argc, argv);
  if (const std::string answer = common.answer(app); !answer.empty()) {
    std::cout << answer;
    return Status::agree;
  }
  return Session(flags).run();
}

}  // namespace
}  // namespace kgen::tools::compare

int main(int argc, char** argv) {
  try {
    return static_cast<int>(kgen::tools::compare::run(argc, argv));
  } catch (const kgen::Error& error) {
    std::cerr << "kgen-compare: " << error.what() << "\n";
    return 2;
  }
}
