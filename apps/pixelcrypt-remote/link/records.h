// The records inside the remote desktop's TLS connection. See docs/format.md.
#pragma once

#include <variant>

#include "base/bytes.h"
#include "base/size.h"

namespace pxc::remote {

// Each end ignores a kind that it does not know.
enum class RecordKind : uint8_t {
  Ping = 1,
  Message,
  Full,
  Request,
  Done,
  Key,
  Button,
  Motion,
  Features,
  Clipboard,
  Resize,
  Login,
  Challenge,
  Response,
  Refused,
  Audio
};

struct Record {
  RecordKind kind;
  Bytes body{};
};

constexpr size_t kRecordHeadSize = 5;
constexpr size_t kMaxClipboardSize = kMiB;
constexpr const char* kClipboardTooLarge = "the clipboard has more than 1 MiB of text, and is not shared";
constexpr size_t kMaxLoginRecord = 8 * kKiB;
constexpr size_t kMaxToServer = kMaxClipboardSize;
constexpr size_t kMaxToViewer = 64 * kMiB;

void appendRecord(Bytes& to, RecordKind kind, ByteView body);

// Splits a stream into records. It buffers only the bytes that have arrived, whatever size a record claims.
class RecordReader {
 public:
  explicit RecordReader(size_t maxBodySize) : maxBodySize_(maxBodySize) {}

  void setLimit(size_t maxBodySize) { maxBodySize_ = maxBodySize; }
  void feed(ByteView bytes) { append(pending_, bytes); }
  // Throws as soon as a record claims to be too large.
  std::optional<Record> next();

 private:
  size_t maxBodySize_;
  Bytes pending_;
};

struct KeyInput {
  uint32_t keysym;
  bool down;
  // If set, the server must type exactly this character. Otherwise the keysym names a key, to which the held
  // modifiers apply.
  bool literal = false;
  bool operator==(const KeyInput&) const = default;
};

// Buttons have X11's numbers: left, middle and right, the wheel's four directions, then back and forward.
struct ButtonInput {
  uint8_t button;
  bool down;
  bool operator==(const ButtonInput&) const = default;
};
constexpr uint8_t kLastButton = 9;

struct MotionInput {
  uint16_t x;
  uint16_t y;
  bool operator==(const MotionInput&) const = default;
};

using Input = std::variant<KeyInput, ButtonInput, MotionInput>;

Record recordOf(const Input& input);
// Returns nothing if the record is not an input. Throws if it is malformed.
std::optional<Input> inputIn(const Record& record);

// What a server offers besides pictures and input, or what a viewer takes of that. A server of 0.1.0 sends
// none, and would drop a viewer for a long record.
struct Features {
  bool clipboard = false;
  bool resize = false;
  bool audio = false;
};

// How long the viewer waited for the end of a message, and how many bytes came meanwhile. Both are 0 if the
// message was whole when the viewer turned to it.
struct Arrival {
  uint32_t bytes = 0;
  uint32_t microseconds = 0;
};

// The body of a Done record.
struct Receipt {
  Arrival arrival;
  uint32_t heldMicroseconds = 0;  // from the message's end to this record
};

// Whether it is UTF-8 of 1 byte to the limit, with no NUL.
bool isClipboardText(ByteView text);
bool isDesktopSize(Size size);

Record recordOf(Features features);
Record recordOf(Size size);
Record recordOf(Receipt receipt);
// Each takes a record of its kind, and throws if that is malformed.
Features featuresIn(const Record& record);
const Bytes& clipboardTextIn(const Record& record);
Size sizeIn(const Record& record);
// Returns nothing for an empty Done record.
std::optional<Receipt> receiptIn(const Record& record);

}  // namespace pxc::remote
