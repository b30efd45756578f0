// A viewer proves that it has an age identity by decrypting a challenge. The challenge names the TLS
// connection, so a server cannot pass on another server's, nor have any other file decrypted. See
// docs/format.md.
#pragma once

#include "age/host/file_key.h"
#include "apps/pixelcrypt-remote/link/link.h"

namespace pxc::remote {

constexpr size_t kMaxLoginRecipients = kMaxLoginRecord / age::kCurveKeySize;
constexpr size_t kAnswerSize = 32;

Record loginRecordOf(const std::vector<age::Recipient>& recipients);
// Throws if the Login record is malformed.
std::vector<age::Recipient> recipientsIn(const Record& record);

class Challenge {
 public:
  Challenge(const age::Recipient& recipient, const ChannelBinding& binding);

  const age::Recipient& recipient() const { return recipient_; }
  const Record& record() const { return record_; }
  bool isAnsweredBy(const Record& response) const;

 private:
  age::Recipient recipient_;
  std::array<uint8_t, kAnswerSize> answer_{};
  Record record_{RecordKind::Challenge};
};

// Returns nothing if the file is for none of the viewer's identities.
using FileKeyFinder = std::function<std::optional<age::FileKey>(const age::Input&)>;

// Throws unless the challenge was made for this connection and for one of those identities.
Record responseTo(const Record& challenge, const ChannelBinding& binding, const FileKeyFinder& findFileKey);

}  // namespace pxc::remote
