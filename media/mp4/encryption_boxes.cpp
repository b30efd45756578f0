#include "media/mp4/encryption_boxes.h"

#include "media/mp4/sample_list.h"

namespace pxc::mp4 {
namespace {

// PIFF's forms of `senc` and `pssh`, which some packagers write beside the standard ones.
constexpr std::array<std::string_view, 2> kPiffBoxes = {"a2394f525a9b4f14a2446c427c648df4",
                                                        "d08a4f1810f34a82b6c832d8aba183d3"};

bool signalsEncryption(const Box& box) {
  if (box.type == "saiz" || box.type == "saio") {
    FullBox fields(box.body);
    return isAboutEncryption(fields);
  }
  if (box.type == "sgpd" || box.type == "sbgp")
    return std::ranges::equal(FullBox(box.body).bytes(4), viewOf("seig"));
  if (box.type == "uuid") return std::ranges::count(kPiffBoxes, toHex(Fields(box.body).bytes(16))) > 0;
  return box.type == "sinf" || box.type == "senc" || box.type == "pssh";
}

// Every box that it is given must lie in the bytes.
class BoxEraser {
 public:
  explicit BoxEraser(MutableBytes bytes) : bytes_(bytes) {}

  void setType(const Box& box, std::string_view type) const {
    std::ranges::copy(type, &bytes_[startOf(box) - box.headerSize + 4]);
  }

  void eraseIn(ByteView parent) const {
    for (const Box& box : boxesIn(parent)) {
      if (!signalsEncryption(box)) continue;
      setType(box, "free");
      std::ranges::fill(bytes_.subspan(startOf(box), box.body.size()), 0);
    }
  }

 private:
  size_t startOf(const Box& box) const { return box.body.data() - bytes_.data(); }

  MutableBytes bytes_;
};

}  // namespace

void removeEncryptionBoxes(MutableBytes box) {
  const BoxEraser eraser(box);
  const ByteView body = boxesIn(box).at(0).body;
  for (const Track& track : tracksIn(body)) {
    for (const SampleEntry& entry : track.entries) {
      eraser.setType(entry.box, entry.format);
      eraser.eraseIn(entry.box.body.subspan(entry.fields.size()));
    }
    eraser.eraseIn(track.table);
    eraser.eraseIn(track.box);
  }
  for (const Box& child : boxesIn(body)) {
    if (child.type == "traf") eraser.eraseIn(child.body);
  }
  eraser.eraseIn(body);
}

}  // namespace pxc::mp4
