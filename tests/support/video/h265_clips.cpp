#include "tests/support/video/h265_clips.h"

#include <random>

#include "tests/support/video/cabac_writer.h"
#include "tests/support/video/h265_sets.h"

namespace pxc::test {
namespace {

// The values are those of slice_type.
enum class H265SliceType : uint8_t { B, P, I };
constexpr uint32_t kMergeCandidates = 5;

// The contexts of a slice, which a dependent slice segment takes over.
struct H265Contexts {
  explicit H265Contexts(H265SliceType type)
      : predMode(type == H265SliceType::B ? 134 : 149),
        partMode(type == H265SliceType::I ? 184 : 154),
        mergeIndex(type == H265SliceType::B ? 137 : 122) {}

  std::array<CabacContext, 3> skip{CabacContext(197), CabacContext(185), CabacContext(201)};
  CabacContext predMode;
  CabacContext partMode;
  CabacContext mergeIndex;
};

// Writes each tile as one slice of two segments.
class H265PictureWriter {
 public:
  H265PictureWriter(const SyntheticSets& sets, uint32_t index, std::mt19937& random)
      : sets_(sets),
        picture_(sets.pictures[index]),
        index_(index),
        random_(random),
        type_(picture_.isIrap() ? H265SliceType::I : static_cast<H265SliceType>(below(2))),
        isOutput_(below(6) > 0) {
    const auto [width, height] = sets.sizeInCtbs;
    const auto [x, y] = sets.hasTiles ? sets.tileCorner() : Point{width, height};
    for (const auto& [top, bottom] : {std::pair(0U, y), std::pair(y, height)}) {
      for (const auto& [left, right] : {std::pair(0U, x), std::pair(x, width)}) {
        if (left < right && top < bottom) writeTile({left, top}, {right - left, bottom - top});
      }
    }
    if (picture_.endsSequence) appendNalUnit(sample, Bytes{2 * h265::kNalEndOfSequence, 1}, 4);
  }

  Bytes sample;
  std::vector<Probe> probes;

 private:
  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }

  NalWriter headerOf(uint32_t address, bool isDependent) const {
    NalWriter out = h265NalUnit(picture_.nalType, picture_.temporalId).flag(address == 0);
    if (picture_.isIrap()) out.flag(false);
    out.ue(SyntheticSets::kPpsId);
    const uint32_t ctbCount = sets_.sizeInCtbs.width * sets_.sizeInCtbs.height;
    if (address > 0) out.flag(isDependent).bits(static_cast<uint32_t>(std::bit_width(ctbCount - 1)), address);
    if (!isDependent) {
      out.bits(sets_.extraHeaderBits, 0).ue(static_cast<uint32_t>(type_));
      if (sets_.hasOutputFlags) out.flag(isOutput_);
      if (picture_.nalType != h265::kNalIdrWRadl) sets_.writeReferences(out, picture_);
      if (type_ != H265SliceType::I) out.flag(true).ue(picture_.usedCount() - 1);
      if (type_ == H265SliceType::B) out.ue(picture_.usedCount() - 1).flag(false);
      if (type_ != H265SliceType::I) out.ue(0);
      out.se(0);
    }
    if (sets_.hasTiles) out.ue(0);
    return out.flag(true).align();
  }

  // Returns merge_idx, or nothing for a block of PCM. In the top row a block's only neighbour is PCM, so
  // its candidates have no motion, and merge_idx is its index in the reference lists.
  std::optional<uint32_t> chooseBlock(Point at) {
    if (type_ == H265SliceType::I) return std::nullopt;
    if (at.y > 0) return below(16) == 0 ? std::nullopt : std::optional(below(kMergeCandidates));
    if ((at.x + index_) % 3 != 0) return std::nullopt;
    const uint32_t refIdx = below(std::min(picture_.usedCount(), kMergeCandidates));
    probes.push_back({kSyntheticCtbSide * at.x, refIdx, type_ == H265SliceType::B});
    return refIdx;
  }

  void writeBlock(NalWriter& out, CabacWriter& cabac, H265Contexts& contexts,
                  std::optional<uint32_t> mergeIndex) {
    if (mergeIndex) {
      cabac.decision(contexts.mergeIndex, *mergeIndex > 0);
      for (uint32_t bin = 1; bin <= *mergeIndex && bin + 1 < kMergeCandidates; ++bin)
        cabac.bypass(*mergeIndex > bin);
      return;
    }
    if (type_ != H265SliceType::I) cabac.decision(contexts.predMode, true);
    cabac.decision(contexts.partMode, true);
    cabac.terminate(true);
    out.flag(true).align();
    for (uint32_t i = 0; i < kSyntheticCtbSide * kSyntheticCtbSide * 3 / 2 * kSyntheticPcmBits / 32; ++i)
      out.bits(32, random_());
  }

  void writeTile(Point corner, Size size) {
    H265Contexts contexts(type_);
    std::vector<uint32_t> skipped;
    const auto placeOf = [&](uint32_t i) {
      return Point{corner.x + i % size.width, corner.y + i / size.width};
    };
    const uint32_t count = size.width * size.height;
    const uint32_t split = 1 + below(count - 1);
    for (const auto& [first, end] : {std::pair(0U, split), std::pair(split, count)}) {
      NalWriter out = headerOf(placeOf(first).y * sets_.sizeInCtbs.width + placeOf(first).x, first > 0);
      CabacWriter cabac(out);
      for (uint32_t i = first; i < end; ++i) {
        const std::optional<uint32_t> mergeIndex = chooseBlock(placeOf(i));
        const uint32_t neighbours =
            (i % size.width > 0 ? skipped[i - 1] : 0) + (i >= size.width ? skipped[i - size.width] : 0);
        if (type_ != H265SliceType::I) cabac.decision(contexts.skip.at(neighbours), mergeIndex.has_value());
        skipped.push_back(mergeIndex ? 1 : 0);
        writeBlock(out, cabac, contexts, mergeIndex);
        cabac.terminate(i + 1 == end);
      }
      appendNalUnit(sample, out.finish(), 4);
    }
  }

  const SyntheticSets& sets_;
  const PlannedPicture& picture_;
  uint32_t index_;
  std::mt19937& random_;
  H265SliceType type_;
  bool isOutput_;
};

void appendSamples(reference::CodedClip& to, const reference::CodedClip& from) {
  const int64_t start = std::ssize(to.samples);
  for (const auto& [bytes, time] : from.samples) to.samples.push_back({bytes, start + time});
}

}  // namespace

SyntheticH265 syntheticH265(uint32_t seed, uint32_t pictures) {
  const SyntheticSets sets(seed, pictures);
  std::mt19937 random(seed);
  SyntheticH265 stream{{sets.config(), {}, &h265::kCodec}, {}};
  for (uint32_t i = 0; i < sets.pictures.size(); ++i) {
    H265PictureWriter picture(sets, i, random);
    stream.clip.samples.push_back({std::move(picture.sample), i});
    stream.probes.push_back(std::move(picture.probes));
  }
  return stream;
}

reference::CodedClip openGopH265Clip() {
  return reference::encodeH265({152, 144}, 24,
                               "open-gop=1:keyint=8:min-keyint=8:scenecut=0:bframes=3:b-adapt=0:rd=1");
}

reference::CodedClip changingH265Clip() {
  reference::CodedClip clip = reference::encodeH265({152, 144}, 5, "rd=1");
  appendSamples(clip, reference::encodeH265({152, 144}, 5, "rd=1:repeat-headers=1", kP010));
  appendSamples(clip, reference::encodeH265({144, 176}, 5, "rd=1:repeat-headers=1"));
  return clip;
}

// x265 gives its sets the id 0, and a synthetic stream's have others.
reference::CodedClip twoDepthH265Clip() {
  reference::CodedClip clip = reference::encodeH265({152, 144}, 3, "rd=1");
  const reference::CodedClip shallow = clip;
  const reference::CodedClip deep = syntheticH265(2, 1).clip;
  DecoderConfig config = h265::parseConfig(clip.config);
  std::ranges::copy(h265::parseConfig(deep.config).parameterSets, std::back_inserter(config.parameterSets));
  clip.config = h265::serialiseConfig(config);
  appendSamples(clip, deep);
  appendSamples(clip, shallow);
  return clip;
}

std::vector<NamedClip> h265Clips(uint32_t syntheticCount) {
  std::vector<NamedClip> clips;
  for (const auto& [settings, sampling] : std::initializer_list<std::pair<std::string, Sampling>>{
           {"bframes=0:ref=1:wpp=0:sao=0:temporal-mvp=0:weightp=0:signhide=0:aq-mode=0:cutree=0:no-deblock=1:"
            "log2-max-poc-lsb=4:ctu=16",
            kNv12},
           {"bframes=7:b-adapt=0:ref=5:weightb=1:amp=1:rect=1:tskip=1:tu-intra-depth=3:tu-inter-depth=2:"
            "deblock=-2,3:temporal-layers=1",
            kNv12},
           {"slices=3:ctu=32:min-cu-size=16:max-tu-size=16:qg-size=16:cbqpoffs=-3:crqpoffs=4:constrained-"
            "intra=1:scaling-list=default:strong-intra-smoothing=0",
            kP010},
           {"open-gop=0:keyint=6:min-keyint=6:scenecut=0:radl=2:repeat-headers=1:aud=1:cu-lossless=1:opt-qp-"
            "pps=1:opt-ref-list-length-pps=1",
            kNv12},
           {"sar=14:colorprim=bt2020:transfer=smpte2084:colormatrix=bt2020nc:range=full:chromaloc=2:hrd=1:"
            "vbv-"
            "maxrate=500:vbv-bufsize=500",
            kP010}}) {
    clips.push_back({settings, reference::encodeH265({154, 146}, 18, "rd=2:" + settings, sampling)});
  }
  clips.push_back({"open GOPs", openGopH265Clip()});
  clips.push_back({"changes of size and depth", changingH265Clip()});
  clips.push_back({"two depths in one configuration", twoDepthH265Clip()});
  for (uint32_t seed = 0; seed < syntheticCount; ++seed)
    clips.push_back({fmt::format("synthetic stream {}", seed), syntheticH265(seed).clip});
  return clips;
}

}  // namespace pxc::test
