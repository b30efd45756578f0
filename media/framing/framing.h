// Checks that a container's elements (its boxes, chunks, pages or packets) follow one another to its end.
// libavformat silently steps over most breaks in that chain, and ignores Matroska's checksums.
#pragma once

#include <memory>
#include <utility>

#include "base/bytes.h"
#include "base/owned.h"
#include "media/damage.h"

extern "C" {
#include <libavutil/crc.h>
}

namespace pxc::media {

class Framing : public NonCopyable {
 public:
  // This many bytes identify a container, and hold the header of any element.
  static constexpr size_t kHeadSize = 1024;

  // Returns the offset of the next byte that the check needs.
  uint64_t wanted() const;
  // Bytes that do not include the wanted one are ignored.
  void feed(uint64_t offset, ByteView bytes);
  void finish(uint64_t size);

  // Returns the minimum file size that the headers so far imply.
  uint64_t declaredSize() const { return declaredSize_; }
  // After finish, returns whether the last element is followed by harmless bytes that may trouble a demuxer.
  bool hasTrailer() const { return hasTrailer_; }
  std::vector<Damage> takeDamage() { return std::exchange(damage_, {}); }

 protected:
  struct Checksum {
    AVCRCId kind;
    Extent<uint64_t> bytes;
    uint32_t state;
    uint32_t finalState;
  };

  explicit Framing(const char* container) : container_(container) {}

  // Each head has kHeadSize bytes from offset(), with zeros past the file's end.
  // Returns the distance to the next element, which may be this one's child, or nothing if no element starts
  // here.
  virtual std::optional<uint64_t> step(ByteView head) = 0;
  // After a break, returns whether parsing can resume here. If it can, the parser's state is reset.
  virtual bool resynchronise(ByteView head) = 0;
  // Returns true once the container has marked its end, so that anything may follow.
  virtual bool isComplete() const { return false; }
  virtual bool allowsPaddingBetweenElements() const { return false; }
  // Returns the evidence that a file which ends between two elements is cut off, or null if there is none.
  virtual const char* unfinished() const { return nullptr; }
  // If this returns false, a seekable source skips the elements' bodies.
  virtual bool needsBodies() const { return true; }
  virtual void takeBody(ByteView /*bytes*/) {}

  uint64_t offset() const { return offset_; }
  void declareSize(uint64_t size) { declaredSize_ = std::max(declaredSize_, size); }
  void verify(const Checksum& checksum) { checksum_ = checksum; }
  void report(std::string cause, Extent<uint64_t> bytes);

 private:
  struct Break {
    uint64_t offset;
    bool followsEnd;
    bool isPadding = true;
  };

  void advance(bool atEnd);
  void pass(ByteView bytes);
  void examine(ByteView head);
  void reportBreak(uint64_t end);

  const char* container_;
  Bytes pending_;
  uint64_t offset_ = 0;  // where `pending_` starts
  uint64_t next_ = 0;    // where the next element begins
  uint64_t declaredSize_ = 0;
  std::optional<Break> break_;
  std::optional<Checksum> checksum_;
  bool hasBroken_ = false;
  bool hasTrailer_ = false;
  std::vector<Damage> damage_;
};

inline bool hasText(ByteView bytes, size_t at, std::string_view text) {
  return std::memcmp(bytes.subspan(at, text.size()).data(), text.data(), text.size()) == 0;
}

// Each takes a file's first kHeadSize bytes, and returns null unless they start its kind of container.
std::unique_ptr<Framing> aviFraming(ByteView start);
std::unique_ptr<Framing> flvFraming(ByteView start);
std::unique_ptr<Framing> gifFraming(ByteView start);
std::unique_ptr<Framing> matroskaFraming(ByteView start);
std::unique_ptr<Framing> mp4Framing(ByteView start);
std::unique_ptr<Framing> oggFraming(ByteView start);
std::unique_ptr<Framing> programStreamFraming(ByteView start);
std::unique_ptr<Framing> transportStreamFraming(ByteView start);

}  // namespace pxc::media
