#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "covey/core/compiler.hpp"

namespace covey::detail {

/// Threads that help with one job after another. They live for one call into the library, so
/// there is no global pool for a fork to break or for two callers to share.
class Workers {
 public:
  using Job = std::function<void(int worker)>;

  Workers() = default;
  Workers(const Workers&) = delete;

  COVEY_COLD ~Workers() {
    stopping_ = true;
    announce();
    for (auto& thread : threads_) thread.join();
  }

  int size() const { return int(threads_.size()); }

  COVEY_NOINLINE void hire(int count) {
    try {
      while (size() < count) threads_.emplace_back([this, worker = size() + 1] { serve(worker); });
    } catch (const std::system_error&) {
      // The system has no more threads to give; those we have do the same work.
    }
  }

  /// Runs `job` here and on each worker that turns up before it ends here. Calls
  /// idle() while it waits for the workers. Neither may throw.
  template <class Idle>
  void run(const Job& job, Idle idle) {
    job_ = &job;
    announce();
    job(0);
    job_ = nullptr;
    while (busy_ != 0) {
      idle();
      std::this_thread::yield();
    }
  }

 private:
  /// Longer burns a core between jobs; shorter pays for a wake-up in every iteration of a fit.
  static constexpr std::chrono::microseconds spin_time{500};

  void announce() {
    {
      const std::lock_guard lock(mutex_);
      ++generation_;
    }
    wake_.notify_all();
  }

  void serve(int worker) {
    for (unsigned seen = 0; !stopping_;) {
      const auto deadline = std::chrono::steady_clock::now() + spin_time;
      while (generation_ == seen && std::chrono::steady_clock::now() < deadline)
        std::this_thread::yield();
      if (generation_ == seen) {
        std::unique_lock lock(mutex_);
        wake_.wait(lock, [&] { return generation_ != seen; });
      }
      seen = generation_;
      ++busy_;
      if (const Job* job = job_) (*job)(worker);
      --busy_;
    }
  }

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<const Job*> job_{nullptr};
  std::atomic<unsigned> generation_{0};
  std::atomic<int> busy_{0};
  std::atomic<bool> stopping_{false};
};

}  // namespace covey::detail
