// Seals and opens a page of a shielded program: ChaCha20-Poly1305 under the page key.
//
// Layout: a warp takes one page, in 8 rows of 512 bytes, and a lane has 16 bytes of each row. So each access
// crosses the bus whole, and a lane's part of the tag is every 32nd block.
// Bound: the bus's latency, since a program waits for one page.
// Timing: no branch or address depends on the key or the text.
#pragma once

#include "vault/engine/cuda/item.cuh"
#include "vault/protocol/page.h"

namespace pxc::cuda::vault {

constexpr uint kPageRows = 8;
constexpr uint kPageRowSize = kPageSize / kPageRows;

struct PageSlice {
  uvec4 row[kPageRows];
};

PXC_DEVICE_FN uvec4 chosen(bool isFirst, uvec4 first, uvec4 second) {
  const uint mask = maskOf(isFirst);
  return {choose(mask, first.x, second.x), choose(mask, first.y, second.y), choose(mask, first.z, second.z),
          choose(mask, first.w, second.w)};
}

// Between two lanes that differ in `bit`, swaps the lower lane's `high` with the higher lane's `low`.
PXC_DEVICE_FN void butterflySwap(uint bit, uvec4& low, uvec4& high) {
  const uint other = laneId() ^ bit;
  const bool isLower = (other & bit) != 0;
  const uvec4 given = chosen(isLower, high, low);
  const uvec4 taken(shuffle(given.x, other), shuffle(given.y, other), shuffle(given.z, other),
                    shuffle(given.w, other));
  low = chosen(isLower, low, taken);
  high = chosen(isLower, taken, high);
}

// Four lanes share a block in each row. Each computes one row's block, and they exchange the quarters.
PXC_DEVICE_FN PageSlice pageKeystream(const Secrets& secrets, uvec4 nonce) {
  PageSlice stream{};
  PXC_ROLLED
  for (uint first = 0; first < kPageRows; first += 4) {
    ChaChaState block = secrets.pageBlock(nonce, 1 + 8 * (first + laneId() % 4) + laneId() / 4);
    butterflySwap(1, block.a, block.b);
    butterflySwap(1, block.c, block.d);
    butterflySwap(2, block.a, block.c);
    butterflySwap(2, block.b, block.d);
    stream = {
        {stream.row[4], stream.row[5], stream.row[6], stream.row[7], block.a, block.b, block.c, block.d}};
  }
  return stream;
}

PXC_DEVICE_FN Residue shuffled(Residue value, uint lane) {
  PXC_UNROLL
  for (uint& limb : value.limb) limb = shuffle(limb, lane);
  return value;
}

// Raises the argument to the power of 32 less the lane's number.
PXC_DEVICE_FN Residue lanePowerOf(Residue power) {
  PXC_ROLLED
  for (uint step = 1; step < 32; step *= 2) {
    Residue factor = shuffled(power, laneId() + step);
    const uint mask = maskOf(laneId() + step < 32);
    PXC_UNROLL
    for (uint i = 0; i < 5; ++i) factor.limb[i] = choose(mask, factor.limb[i], i == 0 ? 1 : 0);
    power = residueProduct(power, factor);
  }
  return power;
}

// All that follows from the nonce alone.
struct PageKeys {
  uvec4 nonce;
  PageSlice stream;
  ChaChaState polyKey;
  Residue lanePower;
};

PXC_DEVICE_FN PageKeys pageKeysOf(const Secrets& secrets, uvec4 nonce) {
  const ChaChaState polyKey = secrets.pageBlock(nonce, 0);
  return {nonce, pageKeystream(secrets, nonce), polyKey, lanePowerOf(multiplierOf(polyKey))};
}

// Every lane gets the tag.
PXC_DEVICE_FN uvec4 pageTag(const PageKeys& keys, const Words& binding, const PageSlice& ciphertext) {
  const Residue multiplier = multiplierOf(keys.polyKey);
  const Residue rowPower = shuffled(keys.lanePower, 0);

  Residue hash = residueProduct(residueOf(blockAt(binding, 0), 1), multiplier);
  hash = residueProduct(residueSum(hash, residueOf(blockAt(binding, 1), 1)), multiplier);
  PXC_UNROLL
  for (uint& limb : hash.limb) limb &= maskOf(laneId() == 0);
  PXC_UNROLL
  for (uint i = 0; i < kPageRows; ++i) {
    hash = residueProduct(residueSum(hash, residueOf(ciphertext.row[i], 1)),
                          i + 1 < kPageRows ? rowPower : keys.lanePower);
  }
  PXC_UNROLL
  for (uint step = 1; step < 32; step *= 2) hash = residueSum(hash, shuffled(hash, laneId() ^ step));
  const Residue sizes = residueOf({sizeof(PageBinding), 0, kPageSize, 0}, 1);
  return polyTag(residueProduct(residueSum(carried(hash), sizes), multiplier), keys.polyKey.b);
}

// A lane's part of a PageItem.
struct PageInput {
  uvec4 nonce;
  uvec4 tag;
  Words binding;
  PageSlice text;
};

PXC_DEVICE_FN PageInput loadPage(const uint8_t* bytes) {
  const auto& page = *reinterpret_cast<const PageItem*>(bytes);
  PageInput input{load(page.label.seal.nonce), load(page.label.seal.tag),
                  wordsOf(load(&page.label.binding), load(&page.label.binding.identity))};
  PXC_UNROLL
  for (size_t i = 0; i < kPageRows; ++i)
    input.text.row[i] = load(page.text + sizeof(uvec4) * laneId() + i * kPageRowSize);
  return input;
}

PXC_DEVICE_FN void cryptPage(bool isSealing, const PageInput& input, const PageKeys& keys, Item& item) {
  auto& page = *reinterpret_cast<PageItem*>(item.data());
  uint8_t* const own = page.text + sizeof(uvec4) * laneId();
  PageSlice output = keys.stream;
  PageSlice ciphertext;
  PXC_UNROLL
  for (uint i = 0; i < kPageRows; ++i) {
    output.row[i] = output.row[i] ^ input.text.row[i];
    ciphertext.row[i] = chosen(isSealing, output.row[i], input.text.row[i]);
  }
  const uvec4 tag = pageTag(keys, input.binding, ciphertext);
  const uvec4 difference = tag ^ input.tag;
  item.require(isSealing || (difference.x | difference.y | difference.z | difference.w) == 0,
               ItemStatus::Forged);
  if (!item.isGood()) return;

  PXC_UNROLL
  for (size_t i = 0; i < kPageRows; ++i) store(own + i * kPageRowSize, output.row[i]);
  if (!isSealing || laneId() != 0) return;
  store(page.label.seal.nonce, keys.nonce);
  store(page.label.seal.tag, tag);
}

// Pages usually lie end to end, and the hint is usually right. So the item, the page and the keys are all on
// their way at once, and what was guessed wrongly is done again.
PXC_DEVICE_FN void servePage(const Task& task, uint64_t nonceHint, VaultSlot* slots, WrappedKey* wrapped,
                             Secrets& secrets) {
  const bool isSealing = task.operation == VaultOperation::SealPage;
  const uint8_t* usual =
      &slots[task.slot].data[task.first % (kSlotDataSize / sizeof(PageItem)) * sizeof(PageItem)];
  const Item::Fetched fetched = Item::fetch(task, slots);
  PageInput input = loadPage(usual);
  PageKeys keys = pageKeysOf(
      secrets, chosen(isSealing, secrets.unusedNonce(), {lowOf(nonceHint), 0, highOf(nonceHint), 0}));

  Item item(task, fetched, slots, wrapped);
  item.require(item.size() == sizeof(PageItem), ItemStatus::Malformed);
  if (ballot(!item.isGood()) == 0) {
    if (ballot(item.data() != usual) != 0) input = loadPage(item.data());
    const uvec4 miss = keys.nonce ^ input.nonce;
    if (ballot(!isSealing && (miss.x | miss.y | miss.z) != 0) != 0) keys = pageKeysOf(secrets, input.nonce);
    cryptPage(isSealing, input, keys, item);
  }
  item.report();
}

}  // namespace pxc::cuda::vault
