// The plaintext of a sealed file's description track. See docs/format.md.
#pragma once

#include "media/contents.h"

namespace pxc::media {

// Attachments are read into memory, as FFmpeg's muxers and libass need them.
constexpr uint64_t kMaxAttachmentsSize = kGiB;

// Calls `write` with the payload of each message: the description, and then the attachments' bytes in pieces.
void writeDescription(const Contents& contents, const std::function<void(ByteView)>& write);

class DescriptionReader {
 public:
  // Takes the payload of the first message. Throws PXC_ERROR_FORMAT or PXC_ERROR_LIMIT.
  explicit DescriptionReader(ByteView payload);

  bool isWhole() const { return wholeCount_ == sizes_.size(); }
  // Takes the payload of the next message.
  void add(ByteView payload);
  // Leaves out the attachments that are not whole.
  Contents take();

 private:
  void skipWholeAttachments();

  Contents contents_;
  std::vector<uint64_t> sizes_;
  size_t wholeCount_ = 0;
};

}  // namespace pxc::media
