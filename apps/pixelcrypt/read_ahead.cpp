#include "apps/pixelcrypt/read_ahead.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>

namespace pxc::app {
namespace {

constexpr uint64_t kMostBytes = 32 * kMiB;
constexpr size_t kMostPackets = 256;

}  // namespace

ReadAhead::ReadAhead(media::PacketReader& reader)
    : reader_(reader), thread_([this] {
        read();
        finished_ = true;
      }) {}

ReadAhead::~ReadAhead() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  reader_.source().interrupt();
  changed_.notify_all();
  // Only a signal gets FFmpeg out of a read from a stalled pipe.
  struct sigaction wake {};
  wake.sa_handler = [](int /*signal*/) {};
  sigaction(SIGURG, &wake, nullptr);
  while (!finished_) {
    pthread_kill(thread_.native_handle(), SIGURG);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  thread_.join();
}

bool ReadAhead::isFull() const { return bytes_ >= kMostBytes || queue_.size() >= kMostPackets; }

void ReadAhead::start() {
  if (!std::exchange(started_, true)) changed_.notify_all();
}

void ReadAhead::read() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || seekTo_ || (started_ && !atEnd_ && !isFull()); });
    if (stopping_) return;
    const std::optional<int64_t> target = std::exchange(seekTo_, std::nullopt);
    lock.unlock();
    std::optional<media::TrackPacket> packet;
    std::exception_ptr error;
    try {
      if (target) reader_.seek(*target);
      packet = reader_.next();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (seekTo_) continue;  // what was read belongs to the old place
    error_ = error;
    atEnd_ = !packet;
    if (packet) {
      bytes_ += packet->bytes().size();
      queue_.push_back(std::move(*packet));
    }
    changed_.notify_all();
  }
}

ReadAhead::State ReadAhead::state() {
  const std::lock_guard lock(mutex_);
  start();
  return {queue_.size(), isFull(), atEnd_, error_};
}

void ReadAhead::waitForMoreThan(size_t count) {
  std::unique_lock lock(mutex_);
  start();
  changed_.wait(lock, [&] { return queue_.size() > count || isFull() || atEnd_; });
}

std::optional<media::TrackPacket> ReadAhead::take(const std::function<bool(uint32_t)>& test) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(queue_.begin(), queue_.end(),
                                  [&](const media::TrackPacket& packet) { return test(packet.track); });
  if (found == queue_.end()) return std::nullopt;
  media::TrackPacket packet = std::move(*found);
  queue_.erase(found);
  bytes_ -= packet.bytes().size();
  changed_.notify_all();
  return packet;
}

void ReadAhead::look(const std::function<void(const Queue&)>& action) {
  const std::lock_guard lock(mutex_);
  action(queue_);
}

void ReadAhead::seek(int64_t microseconds) {
  const std::lock_guard lock(mutex_);
  queue_.clear();
  bytes_ = 0;
  atEnd_ = false;
  error_ = nullptr;
  seekTo_ = microseconds;
  changed_.notify_all();
}

}  // namespace pxc::app
