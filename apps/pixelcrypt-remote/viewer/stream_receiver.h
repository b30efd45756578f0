// Submits the server's messages to the GPU, and acknowledges them. Another thread waits for the GPU, so that
// input, audio and the timing of the link do not.
#pragma once

#include <deque>
#include <future>

#include "api/owners.h"
#include "apps/common/dump.h"
#include "apps/pixelcrypt-remote/viewer/connection.h"
#include "apps/pixelcrypt-remote/viewer/event.h"

namespace pxc::remote {

class StreamReceiver : public NonCopyable {
 public:
  StreamReceiver(const ViewOptions& options, pxc_engine* engine, Connection& connection);

  const pxc_desktop_state& state() const { return state_; }
  pxc_vulkan_desktop images() const { return query(pxc_desktop_receiver_get_vulkan, receiver_.get()); }
  bool hasReachedLimit() const { return state_.pictures == limit_; }
  void rekey() { rekeyIsDue_ = true; }

  // Reads the link, and finishes the message that the GPU is done with. Returns true if that ends a frame.
  bool step(const std::function<void(const Record&)>& onOtherRecord);
  // While it is busy, nothing else may use the device.
  bool isBusy() const { return job_.valid(); }
  // A small message costs less than drawing the window does, so it is worth taking first.
  bool hasSmallMessage() const;
  void startNext();
  pollfd awaited() const { return jobEnded_.awaited(); }

 private:
  struct Queued {
    Bytes message;
    Arrival arrival;
    Clock::time_point arrivedAt = Clock::now();
  };

  bool isFull() const;
  void read(const std::function<void(const Record&)>& onOtherRecord);
  pxc_desktop_state decode(ByteView message);
  bool finish();
  void sendRequest();

  std::optional<uint64_t> limit_;
  Connection& connection_;
  DesktopReceiverHandle receiver_;
  std::optional<app::Dump> dump_;
  pxc_desktop_state state_ = sized<pxc_desktop_state>();
  bool rekeyIsDue_ = false;
  std::deque<Queued> queue_;  // the job has the first
  Event jobEnded_;
  std::future<pxc_desktop_state> job_;  // last, so that it ends before what it uses
};

}  // namespace pxc::remote
