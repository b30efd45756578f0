#include "apps/pixelcrypt-remote/link/records.h"

#include <openssl/asn1.h>

#include <algorithm>

#include "base/wire.h"

namespace pxc::remote {
namespace {

enum InputFlag : uint8_t { kDown = 1, kLiteral = 2 };
enum FeatureFlag : uint8_t { kClipboard = 1, kResize = 2, kAudio = 4 };
constexpr uint32_t kMinDesktopSide = 64;
constexpr uint32_t kMaxDesktopSide = 8192;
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

bool isClipboardText(ByteView text) {
  return !text.empty() && text.size() <= kMaxClipboardSize && std::ranges::count(text, 0) == 0 &&
         ASN1_mbstring_copy(nullptr, text.data(), static_cast<int>(text.size()), MBSTRING_UTF8,
                            B_ASN1_UTF8STRING) > 0;
}

bool isDesktopSize(Size size) {
  return std::min(size.width, size.height) >= kMinDesktopSide &&
         std::max(size.width, size.height) <= kMaxDesktopSide;
}

Record recordOf(Features features) {
  return {RecordKind::Features,
          {static_cast<uint8_t>((features.clipboard ? kClipboard : 0) | (features.resize ? kResize : 0) |
                                (features.audio ? kAudio : 0))}};
}

Record recordOf(Size size) {
  Record record{RecordKind::Resize};
  for (const uint32_t side : {size.width, size.height}) appendBigEndian(record.body, side, 2);
  return record;
}

Record recordOf(Receipt receipt) {
  Record record{RecordKind::Done};
  for (const uint32_t field : {receipt.arrival.bytes, receipt.arrival.microseconds, receipt.heldMicroseconds})
    appendBigEndian(record.body, field, 4);
  return record;
}

std::optional<Receipt> receiptIn(const Record& record) {
  if (record.body.empty()) return std::nullopt;
  WireReader reader(record.body, PXC_ERROR_FORMAT, "an acknowledgement is malformed");
  return Receipt{{reader.number<uint32_t>(), reader.number<uint32_t>()}, reader.number<uint32_t>()};
}

Features featuresIn(const Record& record) {
  const auto flags =
      WireReader(record.body, PXC_ERROR_FORMAT, "the list of features is empty").number<uint8_t>();
  return {(flags & kClipboard) != 0, (flags & kResize) != 0, (flags & kAudio) != 0};
}

const Bytes& clipboardTextIn(const Record& record) {
  if (!isClipboardText(record.body))
    fail(PXC_ERROR_FORMAT, "the other end's clipboard is not UTF-8 text of up to 1 MiB");
  return record.body;
}

Size sizeIn(const Record& record) {
  WireReader reader(record.body, PXC_ERROR_FORMAT, "the size that the viewer asks for is out of bounds");
  const Size size{reader.number<uint16_t>(), reader.number<uint16_t>()};
  reader.require(reader.rest().empty() && isDesktopSize(size));
  return size;
}

}  // namespace pxc::remote
