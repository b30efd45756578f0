#include "tests/vault/engine/jobs.h"

#include <openssl/ec.h>
#include <openssl/obj_mac.h>

#include <algorithm>
#include <cstring>

#include "tests/support/vault/running_vault.h"
#include "tests/vault/engine/emulated_engine.h"
#include "vault/algorithms/algorithm.h"
#include "vault/engine/cuda/engine.h"
#include "vault/engine/software/engine.h"
#include "vault/engine/software/wrapping.h"

namespace pxc::test {
namespace {

constexpr uint8_t kGuard = 0xa5;
constexpr uint32_t kGuardSize = 16;

// Returns the items that fitted in the slot.
std::span<Work> fillSlot(VaultSlot& slot, std::span<Work> works) {
  uint32_t offset = 0;
  size_t count = 0;
  for (; count < std::min<size_t>(works.size(), kSlotItems); ++count) {
    const Bytes& bytes = works[count].bytes;
    const auto capacity = static_cast<uint32_t>(roundUp(bytes.size(), 16) + kGuardSize);
    if (offset + capacity > kSlotDataSize) break;
    std::memset(slot.data + offset, kGuard, capacity);
    std::ranges::copy(bytes, slot.data + offset);
    slot.items[count] = {works[count].key, offset, static_cast<uint32_t>(bytes.size()), ItemStatus::Pending};
    offset += capacity;
  }
  REQUIRE(count > 0);
  return works.first(count);
}

void emptySlot(const VaultSlot& slot, std::span<Work> works) {
  bool guardsAreIntact = true;
  for (size_t i = 0; i < works.size(); ++i) {
    const ByteView bytes = viewOf(slot.data + slot.items[i].offset, works[i].bytes.size() + kGuardSize);
    std::copy_n(bytes.begin(), works[i].bytes.size(), works[i].bytes.begin());
    works[i].status = slot.items[i].status;
    guardsAreIntact = guardsAreIntact && std::ranges::count(bytes.last(kGuardSize), kGuard) == kGuardSize;
  }
  CHECK(guardsAreIntact);
}

}  // namespace

const Bytes& vaultMasterKey() {
  static const Bytes kKey = randomBytes(kMasterKeySize, 7001);
  return kKey;
}

const Bytes& vaultPageKey() {
  static const Bytes kKey = randomBytes(kPageKeySize, 7003);
  return kKey;
}

bool isEmulated() { return variantName() != nullptr; }

bool isOnGpu() { return std::string_view(backendName()) == "cuda"; }

std::unique_ptr<VaultEngine> startOnGpu(std::chrono::seconds watchdogTimeout, ByteView nextMaster) {
  try {
    return cuda::startVault({vaultMasterKey(), vaultPageKey(), nextMaster},
                            RunningVault::sharesGpu() ? cuda::GpuUse::Shared : cuda::GpuUse::Exclusive,
                            watchdogTimeout);
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNAVAILABLE) throw;
    skipSuite(error.what());
  }
}

std::unique_ptr<VaultEngine> startVaultEngine(ByteView nextMaster) {
  if (isOnGpu()) return startOnGpu(std::chrono::seconds(20), nextMaster);
  const VaultKeys keys{vaultMasterKey(), vaultPageKey(), nextMaster};
  return isEmulated() ? startEmulatedEngine(keys, randomBytes(32, 7002)) : vault::startSoftwareEngine(keys);
}

VaultEngine& vaultEngine() {
  static const std::unique_ptr<VaultEngine> kEngine = startVaultEngine();
  return *kEngine;
}

std::vector<Work> runAll(VaultOperation operation, std::vector<Work> works, VaultEngine& engine) {
  for (std::span<Work> left = works; !left.empty();) {
    std::vector<std::span<Work>> jobs;
    for (uint32_t slot = 0; slot < engine.slotCount() && !left.empty(); ++slot) {
      const std::span<Work> job = jobs.emplace_back(fillSlot(engine.slot(slot), left));
      engine.start(slot, operation, static_cast<uint32_t>(job.size()));
      left = left.subspan(job.size());
    }
    for (uint32_t slot = 0; slot < jobs.size(); ++slot) {
      while (!engine.isDone(slot)) engine.checkAlive();
      emptySlot(engine.slot(slot), jobs[slot]);
    }
  }
  return works;
}

ItemStatus runOnKey(VaultOperation operation, KeyItem& item, uint32_t index, VaultEngine& engine) {
  const Work done = runOne(operation, index, viewOf(&item, sizeof item), engine);
  std::memcpy(&item, done.bytes.data(), sizeof item);
  return done.status;
}

uint32_t loadClearKey(const KeyBinding& binding, ByteView material, VaultEngine& engine) {
  static uint32_t latest = 0;
  KeyItem item{vault::wrapKey(vaultMasterKey(), binding, material)};
  REQUIRE(runOnKey(VaultOperation::Load, item, ++latest, engine) == ItemStatus::Done);
  return latest;
}

uint32_t loadClearKey(EVP_PKEY* key, VaultEngine& engine) {
  const vault::ClearKey clear = vault::clearKeyOf(key);
  return loadClearKey(clear.binding, clear.material.view(), engine);
}

KeyBinding bindingOf(pxc_vault_key_type type, size_t size) {
  return {vault::keyType(type).kind, vault::keyType(type).uses, static_cast<uint32_t>(size)};
}

Bytes behindRoom(size_t room, ByteView message) {
  Bytes item(room);
  append(item, message);
  return item;
}

Bytes gcmItem(ByteView nonce, ByteView associated, ByteView text, ByteView tag) {
  GcmHeader header{.associatedSize = static_cast<uint32_t>(associated.size())};
  std::ranges::copy(nonce, header.nonce);
  std::ranges::copy(tag, header.tag);
  Bytes item;
  append(item, viewOf(&header, sizeof header));
  append(item, associated);
  // The padding must count for nothing.
  item.resize(roundUp(item.size(), 16), 0x5a);
  append(item, text);
  return item;
}

Bytes pkcs1Item(ByteView ciphertext, uint32_t materialSize) {
  Bytes item(materialSize / 4 - ciphertext.size());
  append(item, ciphertext);
  const Pkcs1Trailer trailer{static_cast<uint32_t>(ciphertext.size())};
  append(item, viewOf(&trailer, sizeof trailer));
  return item;
}

vault::BigNumber numberFrom(ByteView bigEndian) {
  return vault::BigNumber(BN_bin2bn(bigEndian.data(), static_cast<int>(bigEndian.size()), nullptr));
}

Bytes bigEndianOf(const BIGNUM* number, size_t size) {
  Bytes bytes(size);
  REQUIRE(BN_bn2binpad(number, bytes.data(), static_cast<int>(size)) > 0);
  return bytes;
}

Bytes pointOf(ByteView scalar) {
  const Owned<EC_GROUP, EC_GROUP_free> group(
      EC_GROUP_new_by_curve_name(scalar.size() == 32 ? NID_X9_62_prime256v1 : NID_secp384r1));
  const Owned<EC_POINT, EC_POINT_free> point(EC_POINT_new(group.get()));
  EC_POINT_mul(group.get(), point.get(), numberFrom(scalar).get(), nullptr, nullptr, nullptr);
  Bytes encoded(1 + 2 * scalar.size());
  REQUIRE(EC_POINT_point2oct(group.get(), point.get(), POINT_CONVERSION_UNCOMPRESSED, encoded.data(),
                             encoded.size(), nullptr) == encoded.size());
  return {encoded.begin() + 1, encoded.end()};
}

bool verifiesEcdsa(EVP_PKEY* key, ByteView digest, ByteView signature) {
  const Owned<ECDSA_SIG, ECDSA_SIG_free> pair(ECDSA_SIG_new());
  ECDSA_SIG_set0(pair.get(), numberFrom(signature.first(signature.size() / 2)).release(),
                 numberFrom(signature.last(signature.size() / 2)).release());
  std::array<uint8_t, 112> der{};
  uint8_t* end = der.data();
  const int size = i2d_ECDSA_SIG(pair.get(), &end);
  const vault::OpenSslKeyContext context = vault::contextFor(key);
  return EVP_PKEY_verify_init(context.get()) == 1 &&
         EVP_PKEY_verify(context.get(), der.data(), size, digest.data(), digest.size()) == 1;
}

}  // namespace pxc::test
