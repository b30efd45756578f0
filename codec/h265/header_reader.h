// The host's form of the slice header parser that the shader uses.
#pragma once

#include "codec/h265/syntax.h"
#include "codec/nal_reader.h"

namespace pxc::h265 {

struct HeaderReader : NalReader {
  HeaderReader(const NalReader& reader, std::span<const SliceParams> params)
      : NalReader(reader), sliceParams(params) {}

  std::span<const SliceParams> sliceParams;
  SliceHeader header{};
#include "codec/h265/kernels/slice_header.inc"
};

}  // namespace pxc::h265
