#include "age/source.h"

#include <utility>

#include <algorithm>

#include "base/key_file/encoding.h"

namespace pxc::age {

Source sourceOf(ByteView bytes) {
  return [bytes](MutableBytes to) mutable {
    const size_t size = std::min(to.size(), bytes.size());
    std::ranges::copy(bytes.first(size), to.begin());
    bytes = bytes.subspan(size);
    return size;
  };
}

size_t BufferedSource::fetch(MutableBytes to) {
  if (hasEnded_ || to.empty()) return 0;
  const size_t size = source_(to);
  hasEnded_ = size < to.size();
  fetched_ += size;
  return size;
}

void BufferedSource::refill() {
  std::memmove(buffer_.data(), held().data(), held().size());
  end_ -= std::exchange(start_, 0);
  end_ += fetch({reinterpret_cast<uint8_t*>(buffer_.data()) + end_, buffer_.size() - end_});
}

std::string_view BufferedSource::peek(size_t size) {
  if (held().size() < size) refill();
  return held().substr(0, size);
}

std::string_view BufferedSource::line() {
  size_t feed = held().find('\n');
  if (feed == std::string_view::npos) {
    refill();
    feed = held().find('\n');
  }
  const std::string_view line = feed == std::string_view::npos ? held() : held().substr(0, feed + 1);
  start_ += line.size();
  return line;
}

void BufferedSource::skipBlanks() {
  const std::string_view next = peek(4 * kKiB);
  start_ += std::ranges::find_if_not(next, isBlank) - next.begin();
}

size_t BufferedSource::read(MutableBytes to) {
  const size_t size = sourceOf(viewOf(held()))(to);
  start_ += size;
  return size + fetch(to.subspan(size));
}

}  // namespace pxc::age
