// Keeps several slices of a long batch in flight, so that the host prepares one while the device runs others.
// It serves one thread at a time.
#pragma once

#include "engine/backend.h"

namespace pxc {

class BatchPipeline : public NonCopyable {
 public:
  static constexpr size_t kDepth = 3;
  // Takes a slice that has run, and the index of its first message.
  using Deliver = std::function<void(size_t first, std::span<const Piece>)>;

  // The backend must have submissions, and the work must be of a kind that waits.
  BatchPipeline(Backend& backend, const Work& work, Deliver deliver)
      : backend_(backend), work_(work), deliver_(std::move(deliver)) {}
  // After a failure, it waits for what is in flight and zeroes what is unverified.
  ~BatchPipeline() override;

  // `fill` puts whole messages in place of an earlier slice's. A slice that needs staging runs before this
  // returns.
  void add(size_t first, const std::function<void(std::vector<Piece>&)>& fill);
  // Delivers the oldest slice in flight, if there is one.
  void finishOldest();

 private:
  void zeroingOnFailure(const Submission& submission, const std::function<void()>& action);

  Backend& backend_;
  const Work& work_;
  Deliver deliver_;
  std::array<size_t, kDepth> firstMessages_{};
  size_t started_ = 0;
  size_t finished_ = 0;
};

}  // namespace pxc
