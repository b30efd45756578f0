// How a client and the daemon meet: two greetings on the socket, and then a ring.
#pragma once

#include <sys/un.h>

#include <chrono>
#include <memory>
#include <string>

#include "base/file.h"
#include "vault/protocol/ring.h"

namespace pxc::vault {

using Clock = std::chrono::steady_clock;

constexpr const char* kDefaultSocket = "/run/pixelcrypt/vault.sock";

struct UnmapRing {
  void operator()(Ring* ring) const;
};
using MappedRing = std::unique_ptr<Ring, UnmapRing>;
// Forked children and core dumps are left without it.
MappedRing mapRing(const File& memory);

// Returns after the time, at a signal, or once the slot is not Awaited.
void sleepOn(RingSlot& slot, Clock::duration most);
void wakeSleeper(RingSlot& slot);
// One turn of a busy wait. Now and then it gives way, in case the other side needs this core.
void spin(uint32_t turn);

struct Hello {
  uint16_t oldestVersion = kProtocolVersion;
  uint16_t newestVersion = kProtocolVersion;
};

// Comes with the descriptors of the ring and its doorbell, unless it is a refusal.
struct Welcome {
  uint16_t version = kProtocolVersion;
  pxc_status status = PXC_OK;
  std::array<uint32_t, 5> maxEntries{};  // of operations 1 to 5

  uint32_t maxEntriesOf(Operation operation) const {
    return maxEntries.at(
        static_cast<uint32_t>(isRsaDecryption(operation) ? Operation::DecryptOaep : operation) - 1);
  }
};

// In place of a hello, it makes the connection a connector for good: one that takes only the next message.
constexpr std::array<uint8_t, 4> kConnectorHello = {'P', 'X', 'C', 'K'};
// It comes with one end of a new pair of sockets, which the daemon then takes as a connection, and with its
// sender's credentials.
constexpr std::array<uint8_t, 4> kConnectRequest = {'P', 'X', 'C', 'C'};

constexpr size_t kMaxGreetingSize = 256;
Bytes encode(const Hello& hello);
Bytes encode(const Welcome& welcome);
// Both pass over what a later release adds at the end, and throw PXC_ERROR_FORMAT. Of another version's
// welcome, only the version and the status are read.
Hello decodeHello(ByteView bytes);
Welcome decodeWelcome(ByteView bytes);

// PXC_ERROR_INTERNAL if no status can have that number.
pxc_status statusOfNumber(uint32_t number);
// Throws PXC_ERROR_ARGUMENT if the path does not fit.
sockaddr_un socketAddress(const std::string& path);
// Of the kind that both sides use. It does not block.
File newSocket();
// 0, or the errno.
int connectTo(const File& socket, const std::string& path);

}  // namespace pxc::vault
