#include "vault/store/rotation.h"

#include <cstring>

#include "base/host_crypto.h"
#include "vault/store/store.h"

namespace pxc::vault {
namespace {

// Each key is rewrapped twice, since a fault in the device would otherwise destroy it under a valid tag.
void rewrapAll(VaultEngine& engine, std::span<KeyRecord> records) {
  constexpr size_t kBatch = kSlotDataSize / sizeof(KeyItem) / 2;
  VaultSlot& slot = engine.slot(0);
  auto* const items = reinterpret_cast<KeyItem*>(slot.data);
  while (!records.empty()) {
    const auto count = static_cast<uint32_t>(std::min(records.size(), kBatch));
    for (uint32_t i = 0; i < 2 * count; ++i) {
      items[i] = {records[i % count].wrapped};
      slot.items[i] = {0, i * uint32_t{sizeof(KeyItem)}, sizeof(KeyItem), ItemStatus::Pending};
    }
    engine.run(0, VaultOperation::Rewrap, 2 * count);
    for (uint32_t i = 0; i < count; ++i) {
      if (slot.items[i].status == ItemStatus::Forged)
        fail(PXC_ERROR_AUTHENTICATION, "key '{}' is damaged; restore the store from a copy", records[i].name);
      if (slot.items[i].status != ItemStatus::Done ||
          std::memcmp(&items[i].key, &items[count + i].key, sizeof(WrappedKey)) != 0)
        fail(PXC_ERROR_DEVICE, "the engine failed to rewrap key '{}'; the store is unchanged",
             records[i].name);
      records[i].wrapped = items[i].key;
    }
    records = records.subspan(count);
  }
}

}  // namespace

void changePassphrase(const std::string& path, const PassphraseSource& current, const PassphraseSource& next,
                      const EngineStarter& startEngine) {
  Store store(path);
  Secret nextMaster(kMasterKeySize);
  StoreContents contents;
  {
    const Secret master = masterKeyOf(store.header(), current().view());
    contents = store.load(sealJobOnHost(master.view()));
    fillFromKernel(nextMaster.bytes());
    if (!contents.records.empty())
      rewrapAll(*startEngine({.master = master.view(), .nextMaster = nextMaster.view()}), contents.records);
  }
  store.saveUnder(makeStoreHeader(nextMaster.view(), next().view(), costOf(store.header())),
                  addressesOf(contents), sealJobOnHost(nextMaster.view()));
}

}  // namespace pxc::vault
