#include "gl/fixed/pixel_aes.h"

#include <algorithm>

#include "base/secret.h"
#include "engine/aes_schedule.h"

namespace pxc::gl {
namespace {

constexpr int kColumns = kAesBlockSize;
constexpr int keyColumns(uint32_t rounds) { return static_cast<int>(rounds + 1) * kColumns; }
constexpr int kDataX = 0;
constexpr int kKeyX = 17;
constexpr int kTablesX = kKeyX + keyColumns(14) + 1;
constexpr int kCanvasWidth = kTablesX + 5 * (kColumns + 1);
// Each call moves a column, so more rows mean fewer calls; but a driver may take a second for this many.
constexpr int kMaxRows = 1024;

constexpr std::array<GLenum, 4> kAllChannels = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA};

}  // namespace

std::string namesOf(const Channels& channels) {
  constexpr std::array kNames = {"red", "green", "blue", "alpha"};
  std::string names;
  for (const GLenum channel : channels) {
    if (!names.empty()) names += channel == channels.back() ? " and " : ", ";
    names += kNames.at(channel - GL_RED);
  }
  return names;
}

PixelAes::PixelAes(Context& context)
    : height_(std::min(kMaxRows, integerOf(GL_MAX_RENDERBUFFER_SIZE))),
      canvas_(context, kCanvasWidth, height_),
      channels_(findWorkingChannels()) {
  if (channels_.empty())
    fail(PXC_ERROR_DEVICE, "the driver got every colour channel wrong in the self-test of its colour maps");
}

std::vector<PixelAes::Table> PixelAes::makeTables() {
  std::vector<Table> tables;
  const auto add = [&](Direction direction, std::initializer_list<uint8_t> factors) {
    int x = kTablesX;
    for (const uint8_t factor : factors) {
      tables.push_back({direction, factor, x, ColourMap(sboxTimes(direction, factor))});
      x += kColumns + 1;
    }
  };
  add(Direction::Encrypt, {0x01, 0x02, 0x03});
  add(Direction::Decrypt, {0x0e, 0x0b, 0x0d, 0x09, 0x01});
  return tables;
}

const PixelAes::Table& PixelAes::tableFor(Direction direction, uint8_t factor) const {
  return *std::ranges::find_if(
      tables_, [&](const Table& table) { return table.direction == direction && table.factor == factor; });
}

// Each channel has the values in another order, so that one which reads its neighbour is caught.
Channels PixelAes::findWorkingChannels() const {
  constexpr Area kData = {kDataX, 0, kColumns, 256 / kColumns};
  const auto valueAt = [](size_t place, GLenum channel) {
    return static_cast<uint8_t>(place + size_t{61} * channel);
  };
  Channels working(kAllChannels.begin(), kAllChannels.end());
  for (const Table& table : tables_) {
    ByteMap bytes{};
    for (const GLenum channel : kAllChannels) {
      for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = valueAt(i, channel);
      canvas_.draw(kData, channel, clientMemory(bytes.data()), Write::Replace);
    }
    canvas_.copyThrough(table.map, kData, table.x);
    canvas_.copy({table.x, 0, kData.width, kData.height}, kDataX, Write::Xor);

    const ByteMap expected = sboxTimes(table.direction, table.factor);
    std::erase_if(working, [&](GLenum channel) {
      canvas_.read(kData, channel, clientMemory(bytes.data()));
      for (size_t i = 0; i < bytes.size(); ++i) {
        if (bytes[i] != (valueAt(i, channel) ^ expected[valueAt(i, channel)])) return true;
      }
      return false;
    });
  }
  return working;
}

void PixelAes::loadKey(Rows rows, ByteView secret, Direction direction) const {
  AesSchedule schedule{};
  expandAesKey(secret, direction, schedule);
  std::array<uint8_t, 4 * sizeof schedule> pixels{};
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = schedule[i / 4];
  canvas_.repeatRow({kKeyX, rows.first, keyColumns(aesRounds(secret.size())), rows.count}, pixels.data());
  wipe(pixels);
  wipe(schedule);
}

void PixelAes::forEachChannel(Rows rows, uint32_t skipped, uint32_t blocks,
                              const std::function<void(Area, GLenum, uint64_t)>& visit) const {
  for (int done = 0; done < static_cast<int>(blocks);) {
    const int place = static_cast<int>(skipped) + done;
    const int row = place % rows.count;
    const int count = std::min(rows.count - row, static_cast<int>(blocks) - done);
    visit({kDataX, rows.first + row, kColumns, count}, channels_.at(place / rows.count), done);
    done += count;
  }
}

void PixelAes::loadData(Rows rows, Memory from, uint32_t blocks, Write write, uint32_t skipped) const {
  forEachChannel(rows, skipped, blocks, [&](Area area, GLenum channel, uint64_t before) {
    canvas_.draw(area, channel, from + before * kAesBlockSize, write);
  });
}

void PixelAes::readData(Rows rows, Memory to, uint32_t blocks) const {
  forEachChannel(rows, 0, blocks, [&](Area area, GLenum channel, uint64_t before) {
    canvas_.read(area, channel, to + before * kAesBlockSize);
  });
}

void PixelAes::runRound(int height, Direction direction, uint32_t number, uint32_t rounds) const {
  const Area data = {kDataX, 0, kColumns, height};
  const auto copyTerm = [&](size_t toByte, uint8_t factor, size_t fromByte, Write write) {
    const int from = tableFor(direction, factor).x + static_cast<int>(fromByte);
    canvas_.copy({from, 0, 1, height}, kDataX + static_cast<int>(toByte), write);
  };
  if (number == rounds) {
    const Table& sbox = tableFor(direction, 1);
    canvas_.copyThrough(sbox.map, data, sbox.x);
    for (size_t byte = 0; byte < kAesBlockSize; ++byte)
      copyTerm(byte, 1, shiftedFrom(direction, byte % 4, byte / 4), Write::Replace);
  } else if (number > 0) {
    for (const Table& table : tables_) {
      if (table.direction == direction) canvas_.copyThrough(table.map, data, table.x);
    }
    for (size_t term = 0; term < 4; ++term) {
      for (size_t byte = 0; byte < kAesBlockSize; ++byte) {
        copyTerm(byte, mixingFactor(direction, byte % 4, term), shiftedFrom(direction, term, byte / 4),
                 term == 0 ? Write::Replace : Write::Xor);
      }
    }
  }
  canvas_.copy({kKeyX + static_cast<int>(number) * kColumns, 0, kColumns, height}, kDataX, Write::Xor);
}

void PixelAes::runAllRounds(int height, Direction direction, uint32_t rounds) const {
  for (uint32_t number = 0; number <= rounds; ++number) runRound(height, direction, number, rounds);
}

std::vector<PixelAes::NamedArea> PixelAes::areas(int height, Direction direction, uint32_t rounds) const {
  std::vector<NamedArea> named = {{"DATA", {kDataX, 0, kColumns, height}},
                                  {"KEY", {kKeyX, 0, keyColumns(rounds), height}}};
  for (const Table& table : tables_) {
    if (table.direction == direction)
      named.push_back({fmt::format("{:02X}", table.factor), {table.x, 0, kColumns, height}});
  }
  return named;
}

}  // namespace pxc::gl
