// The records inside the remote desktop's TLS connection. See docs/format.md.
#pragma once

#include <variant>

#include "base/bytes.h"

namespace pxc::remote {

// Each end ignores a kind that it does not know.
enum class RecordKind : uint8_t { Ping = 1, Message, Full, Request, Done, Key, Button, Motion };

struct Record {
  RecordKind kind;
  Bytes body{};
};

constexpr size_t kRecordHeadSize = 5;
constexpr size_t kMaxToServer = kKiB;
constexpr size_t kMaxToViewer = 64 * kMiB;

void appendRecord(Bytes& to, RecordKind kind, ByteView body);

// Splits a stream into records. It buffers only the bytes that have arrived, whatever size a record claims.
class RecordReader {
 public:
  explicit RecordReader(size_t maxBodySize) : maxBodySize_(maxBodySize) {}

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

}  // namespace pxc::remote
