#include "vault/engine/software/engine.h"

#include <algorithm>
#include <thread>

#include "base/error.h"
#include "vault/algorithms/algorithm.h"
#include "vault/engine/software/loaded_key.h"
#include "vault/engine/software/page_key.h"
#include "vault/engine/software/wrapping.h"

namespace pxc::vault {
namespace {

class SoftwareEngine final : public VaultEngine {
 public:
  explicit SoftwareEngine(const VaultKeys& keys)
      : masterKey_(Secret::copyOf(keys.master)),
        pageKey_(keys.page),
        slots_(std::max(8U, 2 * std::thread::hardware_concurrency())) {
    if (!keys.nextMaster.empty()) nextMasterKey_ = Secret::copyOf(keys.nextMaster);
  }

  const char* name() const override { return "software"; }
  std::string device() const override {
    return fmt::format("OpenSSL {}", OpenSSL_version(OPENSSL_VERSION_STRING));
  }

  uint32_t slotCount() const override { return static_cast<uint32_t>(slots_.size()); }
  VaultSlot& slot(uint32_t number) override { return slots_.at(number); }

  // Each job takes a few milliseconds of one core.
  uint32_t itemsPerJob(VaultOperation operation) const override {
    switch (operation) {
      case VaultOperation::AesCbcEncrypt:
      case VaultOperation::AesCbcDecrypt:
        return kSlotItems;
      case VaultOperation::EcdsaSign:
      case VaultOperation::SealPage:
      case VaultOperation::OpenPage:
        return 64;
      case VaultOperation::RsaSign:
      case VaultOperation::RsaDecrypt:
      case VaultOperation::RsaDecryptPkcs1:
        return 4;
      default:
        return 8;
    }
  }

  void start(uint32_t number, VaultOperation operation, uint32_t count) override {
    if (count > kSlotItems) fail(PXC_ERROR_LIMIT, "a job has up to {} items, not {}", kSlotItems, count);
    VaultSlot& job = slot(number);
    for (VaultItem& item : std::span(job.items, count)) item.status = serve(operation, item, job.data);
  }

  bool isDone(uint32_t /*number*/) override { return true; }
  void checkAlive() const override {}

 private:
  ItemStatus serve(VaultOperation operation, const VaultItem& item, MutableBytes data) {
    if (item.key >= kKeyIndices || item.offset % 16 != 0 || uint64_t{item.offset} + item.size > data.size()) {
      return ItemStatus::Malformed;
    }
    const MutableBytes bytes = data.subspan(item.offset, item.size);
    if (operation == VaultOperation::SealPage) return pageKey_.seal(bytes);
    if (operation == VaultOperation::OpenPage) return pageKey_.open(bytes);
    if (operation != VaultOperation::Wrap && operation != VaultOperation::Generate &&
        operation != VaultOperation::Load && operation != VaultOperation::Rewrap) {
      return keys_[item.key] ? keys_[item.key]->apply(operation, bytes) : ItemStatus::WrongKey;
    }
    if (bytes.size() != sizeof(KeyItem)) return ItemStatus::Malformed;
    auto& keyItem = *reinterpret_cast<KeyItem*>(bytes.data());
    WrappedKey& key = keyItem.key;
    if (!isPossible(key.binding)) return ItemStatus::Malformed;
    if (operation == VaultOperation::Generate) return generate(keyItem);
    if (operation == VaultOperation::Load) return load(item.key, key);
    if (operation == VaultOperation::Rewrap) return rewrap(key);
    key = wrapKey(masterKey_.view(), key.binding, viewOf(key.material, key.binding.size));
    return ItemStatus::Done;
  }

  ItemStatus generate(KeyItem& item) const {
    const KeyBinding binding = item.key.binding;
    const Algorithm& algorithm = algorithmOf(binding.kind);
    if (algorithm.generateInEngine == nullptr) return ItemStatus::Malformed;
    Secret material(binding.size);
    algorithm.generateInEngine(material.bytes(), std::span(item.publicPoint));
    item.key = wrapKey(masterKey_.view(), binding, material.view());
    return ItemStatus::Done;
  }

  ItemStatus load(uint32_t index, const WrappedKey& key) {
    const std::optional<Secret> material = unwrapKey(masterKey_.view(), key);
    if (!material) return ItemStatus::Forged;
    if (key.binding.kind != KeyKind::Seal)
      keys_[index] = std::make_unique<LoadedKey>(key.binding, material->view());
    return ItemStatus::Done;
  }

  ItemStatus rewrap(WrappedKey& key) const {
    if (!nextMasterKey_) return ItemStatus::WrongKey;
    const std::optional<Secret> material = unwrapKey(masterKey_.view(), key);
    if (!material) return ItemStatus::Forged;
    wrapInPlace(nextMasterKey_->view(), key, material->view());
    return ItemStatus::Done;
  }

  Secret masterKey_;
  std::optional<Secret> nextMasterKey_;
  PageKey pageKey_;
  std::vector<VaultSlot> slots_;
  // The table needs no lock, since an index is loaded only while nothing uses it.
  std::vector<std::unique_ptr<const LoadedKey>> keys_{kKeyIndices};
};

}  // namespace

std::unique_ptr<VaultEngine> startSoftwareEngine(const VaultKeys& keys) {
  return std::make_unique<SoftwareEngine>(keys);
}

}  // namespace pxc::vault
