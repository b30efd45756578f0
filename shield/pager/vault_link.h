// A shielded process's connection to the vault. It speaks the client's protocol with no heap and no libc.
#pragma once

#include "shield/common/settings.h"
#include "shield/common/system_call.h"
#include "vault/protocol/ring.h"

namespace pxc::shield {

class VaultLink {
 public:
  // Each channel has its own ring slot, so that a seal and an open can be in flight together.
  enum Channel : uint32_t { kOpening, kSealing, kChannels };

  // These return the reason for a failure, or empty text on success.
  Text connect(const Settings& settings, const VaultLink* inUse);
  // The fork token is null except when enrolling a forked child.
  Text enrol(const vault::ForkToken* forkToken);
  Text requestForkToken(vault::ForkToken& forkToken);

  vault::RingSlot& slot(Channel channel) const { return ring_->slots[channel]; }
  void submitPages(Channel channel, uint32_t count);
  // Spins until the answer arrives or the deadline passes. Returns true if it arrived.
  bool answersBy(Channel channel, Time time) const;
  // Stops the program on failure.
  void awaitPages(Channel channel);

  // Makes each wait also end when that descriptor's peer closes.
  void watchProgram(int descriptor) { program_ = descriptor; }
  std::array<int, 2> descriptors() const { return {socket_, doorbell_}; }
  void closeDescriptors() const;
  void unmapRing() const;

 private:
  Text greet(const char* path, const VaultLink* inUse);
  void submit(Channel channel, const vault::RequestHeader& request);
  Text await(Channel channel);

  int socket_ = -1;
  int doorbell_ = -1;
  int program_ = -1;
  vault::Ring* ring_ = nullptr;
};

constexpr const char* kVaultGone = "the vault has gone, and with it the key to this program's memory";

}  // namespace pxc::shield
