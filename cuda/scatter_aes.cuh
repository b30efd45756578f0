// Scatter-gather AES: every form of variants.h, in both directions.
//
// Layout: a scattered table is cut into sub-tables that each hold `Bits` bits of all 256 entries, in 32 *
// Bits bytes. A lookup gathers its entry from every sub-table. The fifth T-table is the S-box in each byte,
// for the last round. Bound: bank conflicts in plain rounds; in scattered ones, 32 / Bits or 8 / Bits reads
// for each lookup. Timing: with up to 4 bits, a warp's read stays in one row of shared memory or one cache
// line, whatever the indices. Plain rounds, and 8 bits, leak them.
#pragma once

#include "cuda/messages.cuh"

namespace pxc::cuda {

struct alignas(256) ScatterTables {
  uint plain[5][256];
  uint8_t scattered[5][4 * 256];
  uint8_t sbox[256];
};

// Puts the low `width` bits of one entry into their sub-tables.
constexpr void scatterEntry(uint8_t* table, uint bits, uint width, uint index, uint entry) {
  for (uint part = 0; part < width / bits; ++part) {
    const uint at = (256 * part + index) * bits;
    table[at / 8] |= (entry >> (part * bits) & ((1U << bits) - 1)) << (at % 8);
  }
}

constexpr ScatterTables makeScatterTables(uint bits, bool inverse) {
  constexpr Tables kWhole = makeTables();
  ScatterTables tables{};
  for (uint byte = 0; byte < 256; ++byte) {
    const uint substituted = kWhole.aes[byte] >> 8 & 0xff;
    const uint index = inverse ? substituted : byte;
    const uint64_t column = (inverse ? kWhole.inverseAes : kWhole.aes)[index] * 0x100000001ULL;
    for (uint table = 0; table < 4; ++table) tables.plain[table][index] = column >> (32 - 8 * table);
    tables.plain[4][index] = (inverse ? byte : substituted) * 0x01010101U;
    for (uint table = 0; table < 5; ++table)
      scatterEntry(tables.scattered[table], bits, 32, index, tables.plain[table][index]);
    scatterEntry(tables.sbox, bits, 8, index, tables.plain[4][index]);
  }
  return tables;
}

template <uint Bits, bool Inverse>
static __device__ constexpr ScatterTables kScatterTables = makeScatterTables(Bits, Inverse);

template <uint Bits, bool InShared>
class ScatterAes {
 public:
  static constexpr uint kSharedSize = InShared ? sizeof(ScatterTables) : 0;

  // Every thread of the block takes part. Synchronise before the first lookup. `shared` starts a row.
  PXC_DEVICE_FN ScatterAes(uint8_t* shared, ScatterForm form, bool inverse) : form_(form), inverse_(inverse) {
    const ScatterTables* source = inverse ? &kScatterTables<Bits, true> : &kScatterTables<Bits, false>;
    for (uint i = threadIdx.x; InShared && i < sizeof *source / sizeof(uvec4); i += blockDim.x)
      reinterpret_cast<uvec4*>(shared)[i] = reinterpret_cast<const uvec4*>(source)[i];
    tables_ = InShared ? reinterpret_cast<const ScatterTables*>(shared) : source;
  }

  PXC_DEVICE_FN uvec4 transform(uvec4 block, const uvec4* schedule, uint rounds) const {
    const uvec4 s = beforeLastRound(block, schedule, rounds);
    const auto column = [this](Lookup lookup, uint a, uint b, uint c, uint d) {
      return lastRoundLookUp(lookup, a, 0) | lastRoundLookUp(lookup, b >> 8, 1) << 8 |
             lastRoundLookUp(lookup, c >> 16, 2) << 16 | lastRoundLookUp(lookup, d >> 24, 3) << 24;
    };
    return oriented(eachColumn(form_.last, s, column)) ^ schedule[rounds];
  }

  PXC_DEVICE_FN uvec4 beforeLastRound(uvec4 block, const uvec4* schedule, uint rounds) const {
    uvec4 s = oriented(block ^ schedule[0]);
    PXC_ROLLED
    for (uint round = 1; round < rounds; ++round) {
      s = oriented(schedule[round]) ^
          eachColumn(round == 1 ? form_.first : form_.inner, s,
                     [this](auto... arguments) { return mixedColumn(arguments...); });
    }
    return s;
  }

  // The S-box of the lowest byte, as the last round looks it up for one row.
  PXC_DEVICE_FN uint lastRoundLookUp(Lookup lookup, uint index, uint row) const {
    if (lookup == Lookup::Plain) return tables_->plain[4][index & 0xff] >> (8 * row) & 0xff;
    return gather<8>(lookup == Lookup::Sbox ? tables_->sbox : tables_->scattered[4] + 256 * row, index);
  }

 private:
  // With its second and fourth columns swapped, the state shifts its rows the other way.
  PXC_DEVICE_FN uvec4 oriented(uvec4 s) const { return inverse_ ? uvec4(s.x, s.w, s.z, s.y) : s; }

  template <uint Width>
  static PXC_DEVICE_FN uint gather(const uint8_t* table, uint index) {
    const uint at = (index & 0xff) * Bits;
    uint entry = 0;
    PXC_UNROLL
    for (uint part = 0; part < Width / Bits; ++part)
      entry |= (table[32 * Bits * part + at / 8] >> (at % 8) & ((1U << Bits) - 1)) << (part * Bits);
    return entry;
  }

  PXC_DEVICE_FN uint mixedColumn(Lookup lookup, uint a, uint b, uint c, uint d) const {
    const uint indices[4] = {a & 0xff, b >> 8 & 0xff, c >> 16 & 0xff, d >> 24};
    uint column = 0;
    if (lookup == Lookup::Sbox) {
      PXC_UNROLL
      for (uint row = 0; row < 4; ++row) column |= gather<8>(tables_->sbox, indices[row]) << (8 * row);
      return inverse_ ? invMixColumn(column) : mixColumn(column);
    }
    PXC_UNROLL
    for (uint row = 0; row < 4; ++row) {
      column ^= lookup == Lookup::Plain ? tables_->plain[row][indices[row]]
                                        : gather<32>(tables_->scattered[row], indices[row]);
    }
    return column;
  }

  // Scattered columns are long, so they share their code.
  template <typename Column>
  static PXC_DEVICE_FN uvec4 eachColumn(Lookup lookup, uvec4 s, Column column) {
    if (lookup == Lookup::Plain) {
      return {column(Lookup::Plain, s.x, s.y, s.z, s.w), column(Lookup::Plain, s.y, s.z, s.w, s.x),
              column(Lookup::Plain, s.z, s.w, s.x, s.y), column(Lookup::Plain, s.w, s.x, s.y, s.z)};
    }
    uvec4 result(0);
    PXC_ROLLED
    for (uint i = 0; i < 4; ++i) {
      result = uvec4(result.y, result.z, result.w, column(lookup, s.x, s.y, s.z, s.w));
      s = uvec4(s.y, s.z, s.w, s.x);
    }
    return result;
  }

  const ScatterTables* tables_;
  ScatterForm form_;
  bool inverse_;
};

// Calls `action` with a std::type_identity of the ScatterAes for that form.
template <typename Action>
cudaError_t withScatterAes(const ScatterForm& form, Action action) {
  const auto withBits = [&](auto bits) {
    return form.inShared ? action(std::type_identity<ScatterAes<bits.value, true>>())
                         : action(std::type_identity<ScatterAes<bits.value, false>>());
  };
  if (form.bits == 1) return withBits(std::integral_constant<uint, 1>());
  if (form.bits == 2) return withBits(std::integral_constant<uint, 2>());
  if (form.bits == 4) return withBits(std::integral_constant<uint, 4>());
  return withBits(std::integral_constant<uint, 8>());
}

}  // namespace pxc::cuda
