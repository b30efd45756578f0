// The handshake between a client and the daemon: one greeting each way on the socket, after which they use a
// ring.
#pragma once

#include <sys/un.h>

#include <chrono>
#include <memory>
#include <string>

#include "base/file.h"
#include "vault/protocol/batches.h"

namespace pxc::vault {

using Clock = std::chrono::steady_clock;

constexpr const char* kDefaultSocket = "/run/pixelcrypt/vault.sock";

struct UnmapRing {
  void operator()(Ring* ring) const;
};
using MappedRing = std::unique_ptr<Ring, UnmapRing>;
// The mapping is excluded from forked children and from core dumps.
MappedRing mapRing(const File& memory);

// Returns at the timeout, on a signal, or once the slot is no longer Awaited.
void sleepOn(RingSlot& slot, Clock::duration timeout);
void wakeSleeper(RingSlot& slot);
// One iteration of a busy wait. It yields now and then, in case the other side needs this core.
void spin(uint32_t iteration);

struct Hello {
  uint16_t oldestVersion = kProtocolVersion;
  uint16_t newestVersion = kProtocolVersion;
};

// The daemon's greeting. Unless it is a refusal, it carries the descriptors of the ring and its doorbell.
struct Welcome {
  uint16_t version = kProtocolVersion;
  pxc_status status = PXC_OK;
  std::array<uint32_t, 5> maxEntries{};  // for operations 1 to 5

  uint32_t maxEntriesOf(Operation operation) const {
    return maxEntries.at(static_cast<uint32_t>(batchInfo(operation).limitedAs) - 1);
  }
};

// Sent in place of a Hello, this permanently makes the connection a connector, which accepts only
// kConnectRequest.
constexpr std::array<uint8_t, 4> kConnectorHello = {'P', 'X', 'C', 'K'};
// This carries the sender's credentials and one end of a new socket pair, which the daemon accepts as a
// connection.
constexpr std::array<uint8_t, 4> kConnectRequest = {'P', 'X', 'C', 'C'};

constexpr size_t kMaxGreetingSize = 256;
Bytes encode(const Hello& hello);
Bytes encode(const Welcome& welcome);
// The two decoders ignore what a later release appends, and throw PXC_ERROR_FORMAT. If a Welcome has another
// version, only its version and status are read.
Hello decodeHello(ByteView bytes);
Welcome decodeWelcome(ByteView bytes);

// Returns PXC_ERROR_INTERNAL if no status can have that number.
pxc_status statusOfNumber(uint32_t number);
// Throws PXC_ERROR_ARGUMENT if the path does not fit.
sockaddr_un socketAddress(const std::string& path);
// Makes a non-blocking socket of the type that both sides use.
File newSocket();
// Returns 0, or the errno.
int connectTo(const File& socket, const std::string& path);

}  // namespace pxc::vault
