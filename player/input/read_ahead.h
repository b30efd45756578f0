// Reads a protected file on a thread of its own, so that a slow disk or network never holds up the window.
// It holds only ciphertext. Each track has a queue, of which only the front can be taken, since Common
// Encryption has no counter to detect reordering.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "media/packet_reader.h"

namespace pxc::player {

class ReadAhead : public NonCopyable {
 public:
  struct Waiting {
    media::TrackPacket packet;
    uint64_t sequence;  // the packet's number in file order
  };
  using Queue = std::deque<Waiting>;

  struct State {
    size_t count;
    bool full;
    bool atEnd;                // the input has ended; packets may still be waiting
    std::exception_ptr error;  // set if an error ended the input

    bool expectsMore() const { return !full && !atEnd; }
  };

  explicit ReadAhead(media::PacketReader& reader);
  ~ReadAhead() override;

  State state();
  // Waits until more than `count` packets are waiting, or no more can come.
  void waitForMoreThan(size_t count);
  // Returns the track's next packet, if it is waiting.
  std::optional<media::TrackPacket> take(uint32_t track);
  // Returns the first waiting packet in file order, from any track.
  std::optional<media::TrackPacket> takeNext();
  void inspectQueue(uint32_t track, const std::function<void(const Queue&)>& action);
  // Raises the packet limit, to reach a packet behind many of another track. Returns false at the memory
  // limit.
  bool readFurther();
  void seek(int64_t microseconds);

 private:
  // Nothing is read until it is asked for, so that a first seek fetches none of the start.
  void start();
  void read();
  bool isFull() const;
  std::optional<media::TrackPacket> takeFront(Queue& queue);

  media::PacketReader& reader_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Queue> queues_;
  size_t count_ = 0;
  size_t extraRoom_ = 0;
  uint64_t nextSequence_ = 0;
  uint64_t bytes_ = 0;
  std::optional<int64_t> seekTo_;
  bool started_ = false;
  bool atEnd_ = false;
  bool stopping_ = false;
  std::exception_ptr error_;
  std::thread thread_;
};

}  // namespace pxc::player
