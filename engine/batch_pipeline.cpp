#include "engine/batch_pipeline.h"

#include "engine/block_stream.h"

namespace pxc {

BatchPipeline::~BatchPipeline() {
  while (finished_ < started_) bestEffort([this] { finishOldest(); });
}

void BatchPipeline::zeroingOnFailure(const Submission& submission, const std::function<void()>& action) {
  try {
    action();
  } catch (...) {
    bestEffort([&] { zeroUnverified(backend_, work_, submission.pieces); });
    throw;
  }
}

void BatchPipeline::add(size_t first, const std::function<void(std::vector<Piece>&)>& fill) {
  if (started_ - finished_ == kDepth) finishOldest();
  Submission& submission = *backend_.submission(started_ % kDepth);
  fill(submission.pieces);
  if (!canRunDirectly(backend_, work_, submission.pieces) || (work_.framing.padded && !backend_.pads())) {
    runMessages(backend_, work_, submission.pieces);
    return deliver_(first, submission.pieces);
  }
  backend_.checkSupports(work_.cipher, work_.direction);
  zeroingOnFailure(submission, [&] { submission.start(work_); });
  firstMessages_.at(started_++ % kDepth) = first;
}

void BatchPipeline::finishOldest() {
  if (finished_ == started_) return;
  const size_t index = finished_++ % kDepth;
  Submission& submission = *backend_.submission(index);
  zeroingOnFailure(submission, [&] { submission.finish(); });
  zeroUnverified(backend_, work_, submission.pieces);
  deliver_(firstMessages_.at(index), submission.pieces);
}

}  // namespace pxc
