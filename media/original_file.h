// Gives an MP4 or MOV file back byte for byte. Each sealed packet says where it lay in the file, and the
// bytes that lay in none are sealed last, as the remainder: the boxes, and what an edit list cuts out.
#pragma once

#include <map>

#include "base/file.h"
#include "media/contents.h"

namespace pxc::media {

// A set of a file's bytes. Neighbouring ranges are joined, so it stays small.
class ByteRanges {
 public:
  void add(uint64_t start, uint64_t end);
  // Maps each range's start to its end.
  const std::map<uint64_t, uint64_t>& ends() const { return ends_; }

 private:
  std::map<uint64_t, uint64_t> ends_;
};

class Remainder : public NonCopyable {
 public:
  explicit Remainder(File source) : source_(std::move(source)) {}

  // Takes a packet that will be sealed out of the remainder. Returns false if the file has other bytes at
  // its position, as when the demuxer has rewritten it.
  bool exclude(const AVPacket& packet);
  // Calls `sink` with the payload of each message.
  void write(const std::function<void(ByteView)>& sink);

 private:
  File source_;
  ByteRanges excluded_;
  Bytes buffer_;
};

struct RemainderRun {
  uint64_t position;
  ByteView bytes;
};

// Throws PXC_ERROR_FORMAT.
std::vector<RemainderRun> runsIn(ByteView payload);

class OriginalWriter : public NonCopyable {
 public:
  // Returns true if the output is a file, and its name asks for the source's own container.
  static bool suits(const std::string& url, const std::string& name, const Contents& contents);
  OriginalWriter(const std::string& url, const std::string& name);

  // A packet with no position is ignored, since the remainder has its bytes.
  void write(const AVPacket& packet);
  void writeRemainder(ByteView payload);
  // Throws if the file has a gap.
  void finish() const;

 private:
  void writeAt(uint64_t position, ByteView bytes);

  File file_;
  ByteRanges written_;
};

}  // namespace pxc::media
