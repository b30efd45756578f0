#include "media/sealing/framer.h"

namespace pxc::media {
namespace {

uint64_t memoryOf(const Sample& sample) { return sample.payload.size() + sizeof sample; }

}  // namespace

void Framer::emit(Sample sample) {
  readySize_ += memoryOf(sample);
  ready_.push_back(std::move(sample));
}

Sample Framer::takeReady() {
  Sample sample = std::move(ready_.front());
  ready_.pop_front();
  readySize_ -= memoryOf(sample);
  return sample;
}

void Framer::finish() {
  if (!std::exchange(isFinished_, true)) drain();
}

Damage Framer::damageHere(Damage::Kind kind, std::string cause) const {
  const int64_t time = toMicroseconds(endTime(), info_.timeBase);
  return {.kind = kind, .cause = std::move(cause), .microseconds = {{time, time}}};
}

}  // namespace pxc::media
