#include "codec/h265/scaling_lists.h"

namespace pxc::h265 {
namespace {

constexpr uint8_t kFlatScale = 16;
constexpr std::array<uint8_t, 64> kDefaultIntra = {
    16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 17, 16, 17, 16, 17, 18, 17, 18, 18, 17, 18, 21,
    19, 20, 21, 20, 19, 21, 24, 22, 22, 24, 24, 22, 22, 24, 25, 25, 27, 30, 27, 25, 25, 29,
    31, 35, 35, 31, 29, 36, 41, 44, 41, 36, 47, 54, 54, 47, 65, 70, 65, 88, 88, 115};
constexpr std::array<uint8_t, 64> kDefaultInter = {
    16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 17, 17, 17, 17, 17, 18, 18, 18, 18, 18, 18, 20,
    20, 20, 20, 20, 20, 20, 24, 24, 24, 24, 24, 24, 24, 24, 25, 25, 25, 25, 25, 25, 25, 28,
    28, 28, 28, 28, 28, 33, 33, 33, 33, 33, 41, 41, 41, 41, 54, 54, 54, 71, 71, 91};

// The first half of the lists are for intra prediction.
uint32_t listCountOf(uint32_t sizeId) { return sizeId == 3 ? 2 : 6; }

void readList(NalReader& reader, uint32_t sizeId, uint32_t matrixId, ScalingLists& scaling) {
  int next = 8;
  if (sizeId > 1) {
    next += reader.readSe(247);
    reader.require(next > 0);
    scaling.dc[sizeId][matrixId] = static_cast<uint8_t>(next);
  }
  for (uint8_t& value : std::span(scaling.lists[sizeId][matrixId]).first(sizeId == 0 ? 16 : 64)) {
    next = value = static_cast<uint8_t>(next + reader.readSe(128));
    reader.require(value > 0);
  }
}

}  // namespace

ScalingLists defaultScalingLists() {
  ScalingLists scaling;
  for (auto& list : scaling.lists[0]) list.fill(kFlatScale);
  for (uint32_t sizeId = 1; sizeId < 4; ++sizeId) {
    scaling.dc[sizeId].fill(kFlatScale);
    for (uint32_t matrixId = 0; matrixId < listCountOf(sizeId); ++matrixId)
      scaling.lists[sizeId][matrixId] = matrixId < listCountOf(sizeId) / 2 ? kDefaultIntra : kDefaultInter;
  }
  return scaling;
}

ScalingLists readScalingLists(NalReader& reader) {
  ScalingLists scaling = defaultScalingLists();
  for (uint32_t sizeId = 0; sizeId < 4; ++sizeId) {
    for (uint32_t matrixId = 0; matrixId < listCountOf(sizeId); ++matrixId) {
      if (reader.readFlag()) {
        readList(reader, sizeId, matrixId, scaling);
      } else if (const uint32_t delta = reader.readUe(matrixId); delta > 0) {
        scaling.lists[sizeId][matrixId] = scaling.lists[sizeId][matrixId - delta];
        scaling.dc[sizeId][matrixId] = scaling.dc[sizeId][matrixId - delta];
      }
    }
  }
  return scaling;
}

}  // namespace pxc::h265
