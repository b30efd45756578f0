#include "media/mp4/boxes.h"

namespace pxc::mp4 {

void failDamaged(std::string_view reason) { fail(PXC_ERROR_FORMAT, "the MP4 file is damaged: {}", reason); }

std::optional<BoxHeader> BoxHeader::parse(ByteView bytes, uint64_t room) {
  if (bytes.size() < 8) return std::nullopt;
  BoxHeader header{{bytes.begin() + 4, bytes.begin() + 8}, 8, readBigEndian(bytes.first(4))};
  if (header.size == 1) {
    if (bytes.size() < kMaxSize) return std::nullopt;
    header.bodyStart = kMaxSize;
    header.size = readBigEndian(bytes.subspan(8, 8));
  } else if (header.size == 0) {
    header.size = room;
  }
  if (header.size < header.bodyStart) failDamaged("a box is shorter than its header");
  return header;
}

bool BoxHeader::hasPlausibleType() const {
  return std::ranges::all_of(type, [](char each) { return each >= ' ' && each <= '~'; });
}

bool canStartAFile(const std::string& type) {
  return type == "ftyp" || type == "styp" || type == "moov" || type == "mdat" || type == "free" ||
         type == "skip" || type == "wide" || type == "sidx" || type == "moof" || type == "emsg" ||
         type == "prft";
}

bool startsFragment(ByteView bytes) {
  return std::ranges::equal(bytes.subspan(4, 4), viewOf("moof")) &&
         std::ranges::equal(bytes.subspan(12, 4), viewOf("mfhd"));
}

std::vector<Box> boxesIn(ByteView parent) {
  std::vector<Box> boxes;
  while (const auto header = BoxHeader::parse(parent, parent.size())) {
    if (header->size > parent.size()) failDamaged("a box runs past the end of its parent");
    // QuickTime ends some lists with zeros.
    if (readBigEndian(parent.first(4)) == 0 && readBigEndian(parent.first(8)) != 0 && header->type != "free")
      failDamaged("a nested box has a size of 0");
    boxes.push_back({header->type, parent.first(header->size).subspan(header->bodyStart), header->bodyStart});
    parent = parent.subspan(header->size);
  }
  return boxes;
}

std::optional<ByteView> findBox(ByteView parent, std::string_view path) {
  for (size_t at = 0; at < path.size(); at += 5) {
    const std::vector<Box> boxes = boxesIn(parent);
    const auto found = std::ranges::find(boxes, path.substr(at, 4), &Box::type);
    if (found == boxes.end()) return std::nullopt;
    parent = found->body;
  }
  return parent;
}

ByteView requireBox(ByteView parent, std::string_view path) {
  const std::optional<ByteView> found = findBox(parent, path);
  if (!found) failDamaged(fmt::format("it lacks a {} box", path));
  return *found;
}

// NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as the path
Bytes withBox(ByteView parent, std::string_view path, ByteView body) {
  const std::string_view type = path.substr(0, 4);
  Bytes edited;
  bool isFound = false;
  for (const Box& box : boxesIn(parent)) {
    if (isFound || box.type != type) {
      append(edited, boxOf(box.type, {box.body}));
      continue;
    }
    isFound = true;
    append(edited, boxOf(type, {path == type ? body : ByteView(withBox(box.body, path.substr(5), body))}));
  }
  if (!isFound)
    append(edited, boxOf(type, {path == type ? body : ByteView(withBox({}, path.substr(5), body))}));
  return edited;
}

Bytes boxOf(std::string_view type, std::initializer_list<ByteView> contents) {
  size_t size = 8;
  for (const ByteView part : contents) size += part.size();
  Bytes box;
  appendBigEndian(box, size, 4);
  append(box, viewOf(type));
  for (const ByteView part : contents) append(box, part);
  return box;
}

}  // namespace pxc::mp4
