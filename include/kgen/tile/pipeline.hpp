// Streams tiles from global memory through rings of stages in local memory, ahead of their use.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kgen/tile/feed_ahead.hpp"
#include "kgen/tile/feed_tma.hpp"

namespace kgen {

class Pipeline {
 public:
  static constexpr int most_streams = 8;
  /// The global memory that each work-group needs for its tensor maps.
  static constexpr int workspace_bytes = most_streams * detail::tiles::map_words * 4;

  /// The size of the kernel's WorkGroup. With TMA it includes the producer's warps.
  static int work_items(const TiledMma& mma, PingPong ping_pong = PingPong::none) {
    const Isa& isa = mma.instruction().isa;
    const int consumers = mma.work_items() * (has_teams(mma, ping_pong) ? 2 : 1);
    return consumers + isa.producer_items(consumers);
  }

  /// `workspace` is aligned to 128 bytes, and has `workspace_bytes` for each group.
  Pipeline(Builder& k, TiledMma mma, int stages, const Pointer& workspace, PingPong ping_pong = PingPong::none,
           Location where = Location::here())
      : k_(k), mma_(std::move(mma)), stages_(stages), workspace_(workspace), ping_pong_(ping_pong) {
    if (has_teams(mma_, ping_pong) && mma_.work_items() != 128)
      detail::refuse(where, {"teams that take turns at jobs have 128 work-items each"});
    detail::tiles::require_items(k, work_items(mma_, ping_pong), {}, where);
    const int least = mma_.instruction().isa.has_tma ? 2 : 1;
    if (stages < least || stages > 16)
      detail::refuse(where,
                     {"this pipeline has ", std::to_string(least), " to 16 stages, not ", std::to_string(stages)});
    if (workspace.space() != Space::global || !workspace.writable())
      detail::refuse(where, {"a pipeline's workspace is writable global memory"});
  }

  /// The rest of the kernel: the groups share out the jobs numbered below `jobs`. The lambda runs several times, so it
  /// must describe the same work each time.
  void run(const Operand& jobs, detail::LoopBody job) { run_jobs(jobs, Operand(1), job); }

  /// Likewise, and declares the kernel's global size. Without TMA there is a group for each job, which saves the
  /// registers that compilers spend on a loop over jobs. With TMA the launch gives a number of `groups`, and each takes
  /// `in_a_row` neighbouring jobs at a time, as when long ones are paired with short.
  void run_as_grid(const Operand& jobs, const Operand& in_a_row, detail::LoopBody job) {
    const Value groups = has_producer() ? k_.launch_size("groups") : k_.literal(i32, jobs);
    k_.global_size({convert(groups, i64) * work_items(mma_, ping_pong_)}, jobs.where());
    run_jobs(jobs, has_producer() ? std::optional(in_a_row) : std::nullopt, job);
  }

  /// A loop whose loads run ahead. `step` is a positive constant. Call it directly inside `run`.
  void for_(const Name& counter, const Operand& begin, const Operand& end, int step, detail::LoopBody body) {
    const Location where = counter.where();
    require_own_block("for_()", where);
    if (loop_ >= 0 || step < 1) detail::refuse(where, {"a pipeline's loops do not nest, and their steps are positive"});
    const Value first = k_.let("first", independent(begin));
    const Value count = k_.let("turns", ceil_div(independent(end) - first, step));
    const std::size_t number = next_loop_++;
    const std::size_t first_stream = next_stream_;
    const auto turn = [&](Value which) {
      next_stream_ = first_stream;
      in_block(static_cast<int>(number), [&] { body(k_.let(counter, first + which * step)); });
    };
    if (feed_) {
      feed_->for_({number, count, turn});
      next_stream_ = streams_after_loop_.at(number);  // a loop that surely has no turns is not described
      return;
    }
    detail::tiles::recorded_apart(k_, [&] { turn(k_.group_id(0)); });
    streams_after_loop_.push_back(next_stream_);
    last_load_ = {};
  }

  /// The tile, once it has arrived. It lasts to the end of this turn of `for_`, or else to the end of the job.
  LocalTile load(const Name& name, const TensorTile& source, SpareLines spare_lines = SpareLines::zeros) {
    require_own_block("load()", name.where());
    const std::size_t stream = next_stream_++;
    if (feed_) {
      if (stream >= streams_.size() || streams_[stream].source.shape() != source.shape())
        detail::refuse(name.where(), {"a pipeline's job must make the same loads each time that it is described"});
      return feed_->load(stream, source);
    }
    if (stream == most_streams) detail::refuse(name.where(), {"a pipeline has at most 8 loads"});
    require_same_for_all_jobs(source.tensor(), name.where());
    for (const Value& index : source.tensor().fixed()) independent({index, name.where()});
    for (const Dim dim : {Dim::row, Dim::column}) independent({source.origin(dim), name.where()});
    const detail::Block& block = detail::tiles::open_block(k_);
    bool joins = last_load_.first == &block;
    for (std::size_t i = last_load_.second; joins && i < block.size(); ++i) joins = detail::tiles::is_let(*block[i]);
    streams_.push_back({name, source, loop_, joins, spare_lines});
    last_load_ = {&block, block.size()};
    LocalTile stand_in(k_, name, source.type(), source.shape(), mma_, source.contiguous());
    detail::recorder_of(k_).function().tiles.pop_back();  // the feed declares its stages
    return stand_in;
  }

 private:
  [[nodiscard]] bool has_producer() const { return work_items(mma_) > mma_.work_items(); }

  void run_jobs(const Operand& jobs, const std::optional<Operand>& in_a_row, detail::LoopBody job) {
    using namespace detail::tiles;
    const Location where = jobs.where();
    if (std::exchange(has_run_, true) || detail::recorder_of(k_).scope(where).depth > 0)
      detail::refuse(where, {"a pipeline runs once, outside loops and branches"});
    Jobs dealt{k_.let("jobs", independent(jobs)), std::nullopt};
    if (in_a_row) dealt.in_a_row.emplace(k_.let("in_a_row", max(independent(*in_a_row), 1)));
    const auto one_job = [&](Value number) {
      next_stream_ = next_loop_ = 0;
      as_consumers([&] { in_block(-1, [&] { job(number); }); });
    };
    const std::uint64_t began_at = detail::recorder_of(k_).storage().tick();
    survey([&] { one_job(k_.let("job", k_.group_id(0))); });
    refuse_loads_of_results(began_at);
    if (has_producer()) {
      if (streams_.empty()) detail::refuse(where, {"this pipeline loads nothing"});
      if (std::exchange(state_of(detail::recorder_of(k_).function()).has_producer, true))
        detail::refuse(where, {"with TMA a kernel has one pipeline: give its job all the loops, or use two kernels"});
      if (has_teams(mma_, ping_pong_)) require_one_loop(where);
      const Pointer maps = k_.let("maps", (workspace_.as(u8) + k_.group_id(0, i64) * workspace_bytes).as(u32));
      feed_ = std::make_unique<FeedByTma>(k_, mma_, stages_, streams_, maps, ping_pong_);
      state_of(detail::recorder_of(k_).function()).spare_local_bytes = tma_local_bytes - local_bytes() - job_bytes_;
    } else {
      feed_ = std::make_unique<FeedAhead>(k_, mma_, stages_, streams_);
    }
    feed_->run(dealt, one_job);
  }

  static bool has_teams(const TiledMma& mma, PingPong ping_pong) {
    return ping_pong == PingPong::jobs && mma.instruction().isa.producer_items(mma.work_items()) > 0;
  }

  /// A team has the turn for the length of that loop, and any other local memory would be the other team's too.
  void require_one_loop(Location where) const {
    const auto is_outside = [](const detail::tiles::Stream& stream) { return stream.loop < 0; };
    if (streams_after_loop_.size() != 1 || std::any_of(streams_.begin(), streams_.end(), is_outside) || job_bytes_ > 0)
      detail::refuse(where,
                     {"a job of two teams has one for_(), which holds all its loads, and no other local memory"});
  }

  Value independent(const Operand& index) const {
    const Value value = k_.literal(i32, index);
    if (!detail::tiles::is_independent(*detail::data_of(Operand(value)).expr)) {
      detail::refuse(index.where(),
                     {"a pipeline's loads run ahead of the work, so their places and their loops' bounds can ",
                      "depend only on the job, on arguments and on inputs: not on a variable or a work-item's id"});
    }
    return value;
  }

  /// TMA's map of a tensor is written once, before the first job.
  static void require_same_for_all_jobs(const Tensor& tensor, Location where) {
    std::vector<Operand> parts{tensor.data()};
    for (const std::vector<Value>* values : {&tensor.sizes(), &tensor.strides()})
      parts.insert(parts.end(), values->begin(), values->end());
    if (tensor.is_read_once()) parts.emplace_back(*tensor.is_read_once());
    for (const Operand& part : parts) {
      bool is_fixed = detail::tiles::is_independent(*detail::data_of(part).expr);
      detail::for_each_expression({detail::data_of(part).expr}, [&](const detail::Expr& expr) {
        const detail::Scope* scope = expr.op == detail::Opcode::symbol ? state_of(*expr.symbol).scope : nullptr;
        is_fixed = is_fixed && (scope == nullptr || scope->outer == nullptr);
      });
      if (is_fixed) continue;
      detail::refuse(where,
                     {"a pipeline loads from a Tensor whose address, sizes, strides and hint are known before run(), "
                      "and depend on no variable or work-item's id: pick the job's part with [] and tile()"});
    }
  }

  void refuse_loads_of_results(std::uint64_t since) const {
    for (const detail::tiles::Stream& stream : streams_) {
      const detail::Symbol& buffer =
          *detail::root_of(detail::data_of(Operand(stream.source.tensor().data())).expr->object);
      if (state_of(buffer).written_at > since)
        detail::refuse(stream.name.where(), {"the job writes to '", buffer.name,
                                             "', so a load that runs ahead could miss that: read it with copy()"});
    }
  }

  /// Inside a job, the work-group is its consumers, also for a block such as `group_reduce`.
  void as_consumers(detail::Body body) const {
    const detail::Recorder& recorder = detail::recorder_of(k_);
    const detail::Expr*& size = recorder.function().work_group[0];
    const detail::Expr* const whole =
        std::exchange(size, recorder.storage().literal(i32, mma_.work_items(), size->where));
    int& team_items = state_of(recorder.function()).team_items;
    team_items = has_teams(mma_, ping_pong_) ? mma_.work_items() : 0;
    recorder.run(body, whole->where, [&] {
      size = whole;
      team_items = 0;
    });
  }

  void require_own_block(const char* what, Location where) const {
    if (block_ != &detail::tiles::open_block(k_))
      detail::refuse(
          where, {"a pipeline's ", what, " belongs directly in its run() or for_(), outside other loops and branches"});
  }

  void in_block(int loop, detail::Body body) {
    const detail::Block* const outer = std::exchange(block_, &detail::tiles::open_block(k_));
    const int outer_loop = std::exchange(loop_, loop);
    body();
    refuse_jumps(*block_, false);
    block_ = outer;
    loop_ = outer_loop;
  }

  /// The loads would go on without the work.
  static void refuse_jumps(const detail::Block& block, bool in_own_loop) {
    using detail::Action;
    for (const detail::Stmt* stmt : block) {
      const Action action = stmt->action;
      if (action == Action::return_value ||
          (!in_own_loop && (action == Action::break_loop || action == Action::continue_loop)))
        detail::refuse(stmt->where, {"a jump cannot leave a pipeline's job or loop: use if_()"});
      refuse_jumps(stmt->body, in_own_loop || (action != Action::branch && action != Action::block));
      refuse_jumps(stmt->otherwise, in_own_loop);
    }
  }

  void survey(detail::Body body) {
    detail::Block& tiles = detail::recorder_of(k_).function().tiles;
    const detail::Block declared = tiles;
    detail::tiles::recorded_apart(k_, body);
    job_bytes_ = local_bytes();
    tiles = declared;
    job_bytes_ -= local_bytes();
  }

  /// Of the tiles that the kernel has declared so far.
  [[nodiscard]] std::int64_t local_bytes() const {
    std::int64_t bytes = 0;
    for (const detail::Symbol* tile : tiles_of(detail::recorder_of(k_).function())) bytes += bytes_of(*tile);
    return bytes;
  }

  Builder& k_;
  TiledMma mma_;
  int stages_;
  Pointer workspace_;
  PingPong ping_pong_;
  std::int64_t job_bytes_ = 0;  // of the local tiles that a job declares
  std::deque<detail::tiles::Stream> streams_;
  std::vector<std::size_t> streams_after_loop_;
  std::unique_ptr<detail::tiles::Feed> feed_;  // null during the survey
  bool has_run_ = false;
  // Where the description has got to.
  const detail::Block* block_ = nullptr;
  int loop_ = -1;
  std::size_t next_stream_ = 0;
  std::size_t next_loop_ = 0;
  std::pair<const detail::Block*, std::size_t> last_load_;
};

}  // namespace kgen
