#include "media/ebml.h"

#include <algorithm>
#include <bit>

namespace pxc::ebml {
namespace {

// Returns 0 unless the bytes start with a whole variable-size integer of at most that length.
size_t lengthOf(ByteView bytes, size_t maxLength) {
  const size_t length = bytes.empty() ? 0 : std::countl_zero(bytes[0]) + 1;
  return length <= std::min(maxLength, bytes.size()) ? length : 0;
}

}  // namespace

std::optional<uint64_t> takeSize(ByteView& bytes) {
  const size_t length = lengthOf(bytes, 8);
  if (length == 0) return std::nullopt;
  const uint64_t value = readBigEndian(bytes.first(length)) ^ uint64_t { 1 } << 7 * length;
  bytes = bytes.subspan(length);
  return value;
}

std::optional<Element> Element::at(ByteView bytes) {
  const size_t length = lengthOf(bytes, 4);
  ByteView rest = bytes.subspan(length);
  const std::optional<uint64_t> size = takeSize(rest);
  if (length == 0 || !size) return std::nullopt;
  return Element{static_cast<uint32_t>(readBigEndian(bytes.first(length))), *size,
                 rest.first(std::min<uint64_t>(*size, rest.size()))};
}

std::optional<Element> Element::takeChild() {
  const std::optional<Element> next = at(body);
  if (next) body = body.subspan(next->body.data() - body.data() + next->body.size());
  return next;
}

std::optional<Element> Element::child(Id wanted) const {
  Element rest = *this;
  std::optional<Element> next = rest.takeChild();
  while (next && next->id != wanted) next = rest.takeChild();
  return next;
}

std::optional<uint64_t> Element::number(Id wanted) const {
  const std::optional<Element> found = child(wanted);
  return found && found->size <= 8 ? std::optional(readBigEndian(found->body)) : std::nullopt;
}

bool startsWith(ByteView bytes, Id id) {
  return bytes.size() >= 4 && bytes[0] == id >> 24 && readBigEndian(bytes.first(4)) == id;
}

std::optional<Element> findLast(ByteView bytes, Id id) {
  for (size_t at = bytes.size(); at-- > 0;) {
    if (startsWith(bytes.subspan(at), id)) return Element::at(bytes.subspan(at));
  }
  return std::nullopt;
}

}  // namespace pxc::ebml
