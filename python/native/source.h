// A file whose bytes come from Python.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <vector>

#include "python/native/calls.h"

namespace pxc::python {

// The first exception of one call's callbacks. The GIL guards it.
struct Failure {
  void keep(const std::exception_ptr& error) {
    if (!first) first = error;
  }

  std::exception_ptr first;
};

// The library does not say which call a read is for, so while
// any call on the file is failing, every read gives up. The GIL guards it.
class Source {
 public:
  // Counts a call among those that are running.
  class Call {
   public:
    Call(Source& source, Failure& failure) : source_(source), failure_(failure) {
      source.calls_.push_back(this);
    }
    Call(Call&&) = delete;
    ~Call() { std::erase(source_.calls_, this); }

    // Whether a read gave up only because another call was failing.
    bool wasDisturbed() const { return sawReadGiveUp_ && !failure_.first; }

   private:
    friend Source;
    Source& source_;
    Failure& failure_;
    std::thread::id thread_ = std::this_thread::get_id();
    bool sawReadGiveUp_ = false;
  };

  Source() = default;
  explicit Source(nb::callable fetch) : fetch_(std::move(fetch)) {}

  static int read(void* user, uint64_t offset, void* to, size_t size) {
    Source& self = *static_cast<Source*>(user);
    return runCallback([&] { return self.fill(offset, to, size); },
                       [&](const std::exception_ptr& error) { self.keep(error); });
  }

 private:
  bool fill(uint64_t offset, void* to, size_t size) {
    // It yields None while it waits. Dropping it cancels the fetch.
    const nb::object fetch = fetch_(offset, size);
    while (!isShuttingDown() && std::ranges::none_of(calls_, isFailing)) {
      const nb::object result = fetch.attr("__next__")();
      if (result.is_none()) continue;
      copy(nb::bytes(result), to, size);
      return true;
    }
    for (Call* call : calls_) call->sawReadGiveUp_ = true;
    return false;
  }

  static bool isFailing(const Call* call) { return call->failure_.first != nullptr; }

  static void copy(const nb::bytes& bytes, void* to, size_t size) {
    if (bytes.size() != size) {
      raiseStatus(PXC_ERROR_IO, fmt::format("the server gave {} bytes for a range of {}; it must support "
                                            "ranges, and the file must not change",
                                            bytes.size(), size)
                                    .c_str());
    }
    const void* from = bytes.data();
    const nb::gil_scoped_release released;
    std::memcpy(to, from, size);
  }

  // An exception on a calling thread, such as KeyboardInterrupt, is that call's alone.
  void keep(const std::exception_ptr& error) {
    const auto own = std::ranges::find(calls_, std::this_thread::get_id(), &Call::thread_);
    for (Call* call : calls_) {
      if (own == calls_.end() || call == *own) call->failure_.keep(copyOf(error));
    }
  }

  // nanobind can raise an exception object only once.
  static std::exception_ptr copyOf(const std::exception_ptr& error) {
    try {
      std::rethrow_exception(error);
    } catch (const nb::python_error& raised) {
      return std::make_exception_ptr(raised);
    } catch (...) {
      return error;
    }
  }

  nb::callable fetch_;
  std::vector<Call*> calls_;
};

}  // namespace pxc::python
