#include "player/input/read_ahead.h"

#include <algorithm>

namespace pxc::player {
namespace {

constexpr uint64_t kMaxBytes = 32 * kMiB;
constexpr size_t kMaxPackets = 256;
constexpr size_t kMaxExtraPackets = 65536;

}  // namespace

ReadAhead::ReadAhead(media::PacketReader& reader)
    : reader_(reader), queues_(reader.tracks().size()), thread_([this] { read(); }) {}

ReadAhead::~ReadAhead() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  reader_.interrupt();
  changed_.notify_all();
  thread_.join();
}

bool ReadAhead::isFull() const { return bytes_ >= kMaxBytes || count_ >= kMaxPackets + extraRoom_; }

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
      if (packet && packet->track >= queues_.size())
        fail(PXC_ERROR_AUTHENTICATION, "track {} is foreign: the file's header does not list it",
             packet->track);
    } catch (...) {
      packet.reset();
      error = std::current_exception();
    }
    lock.lock();
    if (seekTo_) continue;  // the packet is from before the seek
    error_ = error;
    atEnd_ = !packet;
    if (packet) {
      bytes_ += packet->bytes().size();
      ++count_;
      Queue& queue = queues_[packet->track];
      queue.push_back({std::move(*packet), nextSequence_++});
    }
    changed_.notify_all();
  }
}

ReadAhead::State ReadAhead::state() {
  const std::lock_guard lock(mutex_);
  start();
  return {count_, isFull(), atEnd_, error_};
}

void ReadAhead::waitForMoreThan(size_t count) {
  std::unique_lock lock(mutex_);
  start();
  changed_.wait(lock, [&] { return count_ > count || isFull() || atEnd_; });
}

std::optional<media::TrackPacket> ReadAhead::takeFront(Queue& queue) {
  if (queue.empty()) return std::nullopt;
  media::TrackPacket packet = std::move(queue.front().packet);
  queue.pop_front();
  --count_;
  if (extraRoom_ > 0) --extraRoom_;
  bytes_ -= packet.bytes().size();
  changed_.notify_all();
  return packet;
}

std::optional<media::TrackPacket> ReadAhead::take(uint32_t track) {
  const std::lock_guard lock(mutex_);
  return takeFront(queues_.at(track));
}

std::optional<media::TrackPacket> ReadAhead::takeNext() {
  const std::lock_guard lock(mutex_);
  const auto first = std::ranges::min_element(
      queues_, {}, [](const Queue& queue) { return queue.empty() ? UINT64_MAX : queue.front().sequence; });
  return first != queues_.end() ? takeFront(*first) : std::nullopt;
}

void ReadAhead::inspectQueue(uint32_t track, const std::function<void(const Queue&)>& action) {
  const std::lock_guard lock(mutex_);
  action(queues_.at(track));
}

bool ReadAhead::readFurther() {
  const std::lock_guard lock(mutex_);
  if (bytes_ >= kMaxBytes || count_ >= kMaxExtraPackets) return false;
  extraRoom_ = count_;
  changed_.notify_all();
  return true;
}

void ReadAhead::seek(int64_t microseconds) {
  const std::lock_guard lock(mutex_);
  for (Queue& queue : queues_) queue.clear();
  count_ = extraRoom_ = 0;
  bytes_ = 0;
  atEnd_ = false;
  error_ = nullptr;
  seekTo_ = microseconds;
  changed_.notify_all();
}

}  // namespace pxc::player
