#include "apps/pixelcrypt-remote/link/records.h"

#include "base/wire.h"

namespace pxc::remote {
namespace {

enum InputFlag : uint8_t { kDown = 1, kLiteral = 2 };
constexpr uint32_t kLastKeysym = 0x1fffffff;

Input readInput(RecordKind kind, WireReader& reader) {
  if (kind == RecordKind::Motion) return MotionInput{reader.number<uint16_t>(), reader.number<uint16_t>()};
  const auto flags = reader.number<uint8_t>();
  if (kind == RecordKind::Button) {
    const auto button = reader.number<uint8_t>();
    reader.require(flags <= kDown && button >= 1 && button <= kLastButton);
    return ButtonInput{button, flags == kDown};
  }
  const auto keysym = reader.number<uint32_t>();
  reader.require(flags <= (kDown | kLiteral) && keysym >= 1 && keysym <= kLastKeysym);
  return KeyInput{keysym, (flags & kDown) != 0, (flags & kLiteral) != 0};
}

}  // namespace

void appendRecord(Bytes& to, RecordKind kind, ByteView body) {
  to.push_back(static_cast<uint8_t>(kind));
  appendLengthPrefixed<uint32_t>(to, body);
}

std::optional<Record> RecordReader::next() {
  if (pending_.size() < kRecordHeadSize) return std::nullopt;
  const uint64_t size = readBigEndian(ByteView(pending_).subspan(1, 4));
  if (size > maxBodySize_)
    fail(PXC_ERROR_LIMIT, "a record of {} bytes is past the limit of {}", size, maxBodySize_);
  if (pending_.size() < kRecordHeadSize + size) return std::nullopt;
  const auto end = pending_.begin() + static_cast<ptrdiff_t>(kRecordHeadSize + size);
  Record record{static_cast<RecordKind>(pending_[0]), {pending_.begin() + kRecordHeadSize, end}};
  pending_.erase(pending_.begin(), end);
  return record;
}

Record recordOf(const Input& input) {
  Bytes body;
  if (const auto* key = std::get_if<KeyInput>(&input)) {
    appendBigEndian(body, (key->down ? kDown : 0) | (key->literal ? kLiteral : 0), 1);
    appendBigEndian(body, key->keysym, 4);
    return {RecordKind::Key, body};
  }
  if (const auto* button = std::get_if<ButtonInput>(&input))
    return {RecordKind::Button, {static_cast<uint8_t>(button->down ? kDown : 0), button->button}};
  appendBigEndian(body, std::get<MotionInput>(input).x, 2);
  appendBigEndian(body, std::get<MotionInput>(input).y, 2);
  return {RecordKind::Motion, body};
}

std::optional<Input> inputIn(const Record& record) {
  if (record.kind < RecordKind::Key || record.kind > RecordKind::Motion) return std::nullopt;
  WireReader reader(record.body, PXC_ERROR_FORMAT, "an input record is malformed");
  const Input input = readInput(record.kind, reader);
  reader.require(reader.rest().empty());
  return input;
}

}  // namespace pxc::remote
