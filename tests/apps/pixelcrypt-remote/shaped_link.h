// A TCP relay on loopback with a rate and a delay, and a queue that never drops, as a tunnel or a bloated
// router has.
#pragma once

#include <atomic>
#include <thread>

#include "apps/pixelcrypt-remote/link/socket.h"
#include "base/owned.h"

namespace pxc::test {

class ShapedLink : public NonCopyable {
 public:
  // It carries one connection at a time.
  ShapedLink(const std::string& server, double bitsPerSecond, remote::Clock::duration roundTrip);

  std::string address() const { return remote::addressOf(listener_).name(); }
  void setRate(double bitsPerSecond) { bitsPerSecond_ = bitsPerSecond; }
  uint64_t bytesToViewer() const { return bytesToViewer_; }

 private:
  void relay(const std::stop_token& stop, const File& viewer);

  remote::Address server_;
  std::atomic<double> bitsPerSecond_;
  remote::Clock::duration roundTrip_;
  File listener_ = remote::listenOn(remote::resolve("127.0.0.1:0"));
  std::atomic<uint64_t> bytesToViewer_ = 0;
  std::jthread thread_;
};

}  // namespace pxc::test
