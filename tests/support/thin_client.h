// The two ends of a desktop, through the public API.
#pragma once

#include "tests/oracles/bare_sender.h"
#include "tests/support/devices.h"

namespace pxc::test {

using reference::Surface;
using Messages = std::vector<Bytes>;

inline Bytes copyOf(ByteView bytes) { return {bytes.begin(), bytes.end()}; }
size_t sizeOf(const Messages& messages);
// Returns the names of the encodings that the messages use, in numerical order.
std::string encodingsIn(const Messages& messages);

class Sending {
 public:
  explicit Sending(uint64_t flags = 0);

  pxc_desktop_sender* handle() const { return sender_.get(); }
  void accept(ByteView request) const;
  void update(const Surface& desktop, const std::vector<pxc_rectangle>& damage = {}) const;
  // Advances the clock, and returns all the messages that the sender has ready.
  Messages take(int64_t microseconds = 10000);

 private:
  DesktopSenderHandle sender_;
  int64_t time_ = 0;
};

class Receiving {
 public:
  explicit Receiving(uint64_t inFlight = 0);

  pxc_desktop_receiver* handle() const { return receiver_.get(); }
  Bytes request() const { return copyOf(nextRequest(handle())); }
  void submit(ByteView message) const;
  // Submits all the messages, and then waits for them.
  pxc_status apply(const Messages& messages);
  pxc_vulkan_desktop images() const { return query(pxc_desktop_receiver_get_vulkan, handle()); }
  Bytes rgb() const;
  bool shows(const Surface& desktop) const;

  pxc_desktop_state state = sized<pxc_desktop_state>();

 private:
  DesktopReceiverHandle receiver_;
};

// A sender and a receiver that have exchanged keys, joined by a lossless link.
struct ThinClient {
  explicit ThinClient(uint64_t flags = 0, uint64_t inFlight = 0);

  Messages send(const Surface& desktop, const std::vector<pxc_rectangle>& damage = {});
  Messages deliver(int64_t microseconds = 10000);

  Sending sender;
  Receiving receiver;
};

}  // namespace pxc::test
