// What passes inside the remote desktop's TLS connection. See docs/format.md.
#pragma once

#include <variant>

#include "base/bytes.h"

namespace pxc::remote {

// A kind that an end does not know is passed over.
enum class RecordKind : uint8_t { Ping = 1, Message, Full, Request, Done, Key, Button, Motion };

struct Record {
  RecordKind kind;
  Bytes body{};
};

constexpr size_t kRecordHeadSize = 5;
constexpr size_t kMaxToServer = kKiB;
constexpr size_t kMaxToViewer = 64 * kMiB;

void appendRecord(Bytes& to, RecordKind kind, ByteView body);

// Cuts a stream into records. It holds no more than has come.
class RecordReader {
 public:
  explicit RecordReader(size_t largestBody) : largestBody_(largestBody) {}

  void feed(ByteView bytes) { append(pending_, bytes); }
  // Throws as soon as a record claims to be too large.
  std::optional<Record> next();

 private:
  size_t largestBody_;
  Bytes pending_;
};

struct KeyInput {
  uint32_t keysym;
  bool down;
  // It must type just this character. Otherwise it names a key, which the held modifiers act on.
  bool literal = false;
  bool operator==(const KeyInput&) const = default;
};

// X11's numbers: left, middle and right, the wheel's four ways, then back and forward.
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
// Nothing if the record is of another kind. Throws if it is malformed.
std::optional<Input> inputIn(const Record& record);

}  // namespace pxc::remote
