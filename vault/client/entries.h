// How a batch's messages go into the ring, and how their results come out.
#pragma once

#include "vault/protocol/batches.h"

namespace pxc::vault {

struct Validation {
  pxc_status status = PXC_OK;
  const char* reason = "";
};

// Each message that it is given must be one of the batch's own. All but validate() take only a valid one.
class EntryCodec {
 public:
  // For GCM, `associated` is null or has an element for each message.
  EntryCodec(Operation operation, const pxc_vault_message* messages, const pxc_vault_bytes* associated)
      : operation_(operation), batch_(batchInfo(operation)), messages_(messages), associated_(associated) {}

  Operation operation() const { return operation_; }
  bool holdsSecrets() const { return batch_.holdsSecrets; }

  Validation validate(const pxc_vault_message& message) const;
  Entry entryOf(const pxc_vault_message& message) const;
  void send(const pxc_vault_message& message, uint8_t* cursor) const;
  // A result that is larger than the caches is best stored past them.
  void receive(pxc_vault_message& message, ByteView result, bool isLarge) const;

 private:
  pxc_vault_bytes associatedOf(const pxc_vault_message& message) const;
  Validation validateGcm(const pxc_vault_message& message) const;
  // Returns how much of a GCM entry goes before the message's input.
  size_t gcmPrefixOf(const pxc_vault_message& message) const;
  // Returns how much of a result goes before the message's output.
  size_t resultPrefixOf(const pxc_vault_message& message) const;

  Operation operation_;
  const BatchInfo& batch_;
  const pxc_vault_message* messages_;
  const pxc_vault_bytes* associated_;
};

}  // namespace pxc::vault
