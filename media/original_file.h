// Gives a source file back byte for byte. Each sealed packet and attachment says where it lay in the file,
// and the bytes that lay in none are sealed as the remainder: boxes, EBML elements, and what an edit list
// cuts out.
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
  // Takes the payload of each message.
  using Sink = std::function<void(Bytes)>;

  explicit Remainder(File source) : source_(std::move(source)) {}

  // These take what will be sealed out of the remainder, and set its position. That is -1 if the file does
  // not have its bytes, as when the track is compressed.
  void exclude(AVPacket& packet);
  void exclude(std::span<Attachment> attachments, uint64_t fileSize);
  // From time to time, writes the gaps between the packets so far, so that their list stays short.
  void writeSome(const Sink& sink);
  void writeRest(const Sink& sink);

 private:
  struct LatestPacket {
    int64_t block = -1;  // the position that the demuxer gave
    uint64_t end = 0;
  };

  ByteView read(uint64_t position, size_t size);
  // An end of UINT64_MAX stands for the file's.
  void addRuns(uint64_t position, uint64_t end, const Sink& sink);
  void flush(const Sink& sink);

  File source_;
  ByteRanges covered_;
  size_t countAfterWriting_ = 0;
  std::map<int, LatestPacket> latest_;  // by track
  Bytes buffer_;
  Bytes payload_;
  size_t runCount_ = 0;
  uint64_t runsEnd_ = 0;  // where the payload's last run ends in the file
};

struct RemainderRun {
  uint64_t position;
  Bytes bytes;
};

// Throws PXC_ERROR_FORMAT.
std::vector<RemainderRun> runsIn(ByteView payload);

class OriginalWriter : public NonCopyable {
 public:
  // Returns true if the output is a file, and its name asks for the source's own container.
  static bool suits(const std::string& url, const std::string& name, const Contents& contents);
  OriginalWriter(const std::string& url, const std::string& name, const Contents& contents);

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
