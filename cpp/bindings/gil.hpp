#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <thread>

/// Giving up the GIL and taking it back. At exit, Python ends a daemon thread that asks for the GIL
/// by unwinding its stack, which C++ turns into an abort. Such a thread is parked here instead.
namespace covey::bindings {

/// Runs `call`, and never returns if the thread is ended inside it.
template <class Call>
void park_if_ended(Call call) {
  struct Guard {
    bool ended = true;
    ~Guard() {
      while (ended) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } guard;
  try {
    call();
  } catch (const std::exception&) {
    guard.ended = false;
    throw;
  }
  guard.ended = false;
}

/// Lets other Python threads run while it lives.
class ReleasedGil {
 public:
  ReleasedGil() { release(); }
  ReleasedGil(const ReleasedGil&) = delete;
  ~ReleasedGil() { take_back(); }

  /// Runs `call` with the GIL, on a thread that has released it.
  template <class Call>
  static void interrupt(Call call) {
    take_back();
    struct Release {
      ~Release() { release(); }
    } afterwards;
    park_if_ended(call);
  }

 private:
  static void release() { state_ = PyEval_SaveThread(); }
  static void take_back() {
    park_if_ended([] { PyEval_RestoreThread(state_); });
  }

  static inline thread_local PyThreadState* state_ = nullptr;
};

}  // namespace covey::bindings
