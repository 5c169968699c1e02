#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <functional>
#include <optional>
#include <thread>
#include <type_traits>

#include "covey/core/matrix.hpp"
#include "covey/core/workers.hpp"

namespace covey {

/// COVEY_NUM_THREADS, else OMP_NUM_THREADS, else the CPUs that this process may use.
COVEY_NOINLINE inline int default_threads() {
  for (const char* name : {"COVEY_NUM_THREADS", "OMP_NUM_THREADS"})
    if (const char* value = std::getenv(name); value && std::atoi(value) > 0)
      return std::atoi(value);
  return detail::usable_cpus();
}

/// The threads, progress reports and cancellation of a call. Use it on the thread that made it.
class Context {
 public:
  /// Called with (done, total) on the calling thread, at most 25 times a second. Throw to cancel.
  using Progress = std::function<void(Index, Index)>;

  /// 0 threads means default_threads(). Their number never changes a result.
  explicit Context(int threads = 0, Progress progress = {})
      : threads_(threads), progress_(std::move(progress)) {}

  int threads() const {
    if (threads_ < 1) threads_ = default_threads();
    return std::min(threads_, max_threads);
  }

  /// Records how far the call has come. It never goes back, and an enclosing Stage overrules it.
  COVEY_NOINLINE void report(Index done, Index total) const {
    if (on_owner() && stages_ == 0 &&
        double(done) * double(total_) >= double(done_) * double(total)) {
      done_ = done;
      total_ = total;
    }
    poll();
  }

  /// While it lives, reports from the steps inside are mere chances to cancel.
  class Stage {
   public:
    Stage(const Context& context, Index done, Index total) : context_(context) {
      context.report(done, total);
      ++context.stages_;
    }
    Stage(const Stage&) = delete;
    ~Stage() { --context_.stages_; }

   private:
    const Context& context_;
  };

  /// A chance to cancel. Long loops call it often, from any thread.
  COVEY_NOINLINE void poll() const {
    if (failed_) throw Abandoned{};
    if (!progress_ || !on_owner()) return;
    if (const auto now = Clock::now(); now >= next_report_) {
      next_report_ = now + report_interval;
      progress_(done_, total_);
    }
  }

  /// Calls body(begin, end) or body(begin, end, worker) on ranges that cover [0, count).
  /// `cost` is a guess at one item's nanoseconds. The ranges depend on it alone, never on the
  /// number of threads. Calls do not nest.
  template <class Body>
  void parallel_for(Index count, double cost, Body body) const {
    run_ranges(count, cost, &body,
               [](void* erased, Index begin, Index end, [[maybe_unused]] int worker) {
                 if constexpr (std::is_invocable_v<Body&, Index, Index, int>)
                   (*static_cast<Body*>(erased))(begin, end, worker);
                 else
                   (*static_cast<Body*>(erased))(begin, end);
               });
  }

 private:
  using Call = void (*)(void* body, Index begin, Index end, int worker);

  /// The body's type is erased, so that this is compiled once and each body once.
  COVEY_NOINLINE void run_ranges(Index count, double cost, void* body, Call call) const {
    const Index step = std::max<Index>(1, Index(range_cost / cost));
    const auto run = [&](Index begin, int worker) {
      call(body, begin, std::min(count, begin + step), worker);
      if (count * 8 > step) poll();  // a trifle is not worth a look at the clock
    };
    if (count > step) shareable_work_ += double(count) * cost;
    if (count <= step || shareable_work_ < hiring_cost || threads() == 1) {
      for (Index begin = 0; begin < count; begin += step) run(begin, 0);
      return;
    }
    std::atomic<Index> next{0};
    std::exception_ptr error;
    if (!workers_) workers_.emplace();
    workers_->hire(int(
        std::min({double(threads() - 1), double(count / step), shareable_work_ / hiring_cost})));
    const auto guarded = [&](auto work) {
      try {
        work();
      } catch (...) {
        if (!failed_.exchange(true)) error = std::current_exception();
      }
    };
    const auto take_ranges = [&](int worker) {
      guarded([&] {
        for (Index begin = next.fetch_add(step); begin < count; begin = next.fetch_add(step))
          run(begin, worker);
      });
    };
    // Only this thread hears of a cancellation, so it listens until the last range is done.
    workers_->run(take_ranges, [&] {
      if (!failed_) guarded([&] { poll(); });
    });
    if (failed_.exchange(false)) std::rethrow_exception(error);
  }

  using Clock = std::chrono::steady_clock;
  struct Abandoned {};

  static constexpr int max_threads = 256;
  static constexpr std::chrono::milliseconds report_interval{40};
  /// Nanoseconds in one range: shorter ones balance better and cost more to hand out.
  static constexpr double range_cost = 10e3;
  /// Nanoseconds of work that pay for starting one more thread.
  static constexpr double hiring_cost = 300e3;

  bool on_owner() const { return std::this_thread::get_id() == owner_; }

  mutable int threads_;
  Progress progress_;
  std::thread::id owner_ = std::this_thread::get_id();
  mutable Index done_ = 0, total_ = 1;
  mutable int stages_ = 0;
  mutable Clock::time_point next_report_ = Clock::now() + report_interval;
  mutable double shareable_work_ = 0;
  mutable std::atomic<bool> failed_{false};
  mutable std::optional<detail::Workers> workers_;
};

namespace detail {

/// A matrix of zeros. Touching fresh memory is slow enough to need chances to cancel.
template <class T>
Matrix<T> zeros(Index rows, Index cols, const Context& context) {
  auto matrix = Matrix<T>::uninitialized(rows, cols);
  context.parallel_for(rows * cols, 0.5, [&](Index begin, Index end) {
    std::fill(matrix.values.begin() + begin, matrix.values.begin() + end, T{});
  });
  return matrix;
}

}  // namespace detail
}  // namespace covey
