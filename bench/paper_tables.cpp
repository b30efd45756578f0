// Tables 1 to 3 of the CryptoGraphics paper. Its methods exclude steps that the public API cannot, such as
// loading the data in table 3, so this uses the fixed variant's internals. Each figure quoted from the paper
// is its best.
#include "api/handles.h"
#include "bench/plain_aes.h"
#include "bench/suites.h"
#include "gl/fixed/backend.h"
#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

struct XorArea {
  int side;
  double paperRgb;
  double paperRgba;
};

// The paper's rates in MB/s, on the GeForce3.
constexpr std::array kXorAreas = {
    XorArea{50, 35.7, 49.3},  XorArea{100, 53.4, 69.2}, XorArea{200, 64.5, 86.8}, XorArea{300, 70.1, 94.8},
    XorArea{400, 75.4, 95.9}, XorArea{500, 77.3, 97.5}, XorArea{600, 81.2, 105.0}};
constexpr int kMaxSide = 600;
constexpr int kAesRows = 600;

class PaperTables {
 public:
  PaperTables(Run& run, gl::FixedBackend& backend) : run_(run), backend_(backend) {}

  void xorOnCpu() {
    report("table-1", "c", 139, "MB/s", [&] {
      const Bytes keystream = reference::randomBytes(size_t{4} * kMaxSide * kMaxSide, 1);
      const Bytes text = reference::randomBytes(keystream.size(), 2);
      Bytes result(text.size());
      const double seconds = run_.medianSeconds(101, [&] {
        std::transform(text.begin(), text.end(), keystream.begin(), result.begin(), std::bit_xor());
      });
      requireXor(result, text, keystream);
      return 1000 * gigabytesPerSecond(text.size(), seconds);
    });
  }

  void xorOnPixels() {
    for (const XorArea& area : kXorAreas) {
      report("table-2", fmt::format("rgb-{0}x{0}", area.side), area.paperRgb, "MB/s",
             [&] { return xorRate(area.side, GL_RGB); });
      report("table-2", fmt::format("rgba-{0}x{0}", area.side), area.paperRgba, "MB/s",
             [&] { return xorRate(area.side, GL_RGBA); });
    }
  }

  void aes() {
    const gl::Channels working = backend_.pipeline().channels();
    report("table-3", "gl-1-channel", 0.38, "Mbit/s", [&] { return pixelAesRate({working.front()}); });
    if (working.size() < 4 && wants("table-3", ""))
      fmt::print("  the driver's colour maps are right only in {}, so four channels cannot be used\n",
                 gl::namesOf(working));
    if (working.size() > 1)
      report("table-3", fmt::format("gl-{}-channels", working.size()), 1.53, "Mbit/s",
             [&] { return pixelAesRate(working); });

    const PlainAes plain(key_);
    report("table-3", "c-byte-wise", 3.5, "Mbit/s",
           [&] { return chainRate([&](Block& block) { plain.encryptByBytes(block); }); });
    report("table-3", "c-t-table", 64, "Mbit/s",
           [&] { return chainRate([&](Block& block) { plain.encryptByTables(block); }); });
    reference::Encryptor openSsl("aes-128-ecb", key_, {});
    report("table-3", "openssl", 0, "Mbit/s",
           [&] { return chainRate([&](Block& block) { openSsl.update(block); }); });
  }

 private:
  bool wants(const std::string& table, const std::string& entry) const {
    return run_.wants("gl/" + table) || run_.wants(fmt::format("gl/{}/{}", table, entry));
  }

  void report(const std::string& table, const std::string& entry, double paper, const char* unit,
              const std::function<double()>& measure) {
    if (!wants(table, entry)) return;
    std::vector<Result> beside;
    if (paper > 0) beside.push_back({"the paper", paper, unit});
    run_.report({fmt::format("gl/{}/{}", table, entry), measure(), unit}, beside);
  }

  static void requireEqual(ByteView found, ByteView expected) {
    if (!std::ranges::equal(found, expected)) fail(PXC_ERROR_DEVICE, "the output differs from OpenSSL's");
  }

  static void requireXor(ByteView result, ByteView text, ByteView keystream) {
    for (size_t i = 0; i < result.size(); ++i) {
      if ((result[i] ^ keystream[i]) != text[i]) fail(PXC_ERROR_DEVICE, "the XOR is wrong at byte {}", i);
    }
  }

  // The keystream and the text are uploaded to the GPU, and the result is read back.
  double xorRate(int side, GLenum format) {
    Bytes keystream = reference::randomBytes(size_t{format == GL_RGB ? 3U : 4U} * side * side, 1);
    Bytes text = reference::randomBytes(keystream.size(), side);
    Bytes result(text.size());
    const double seconds = backend_.context().make([&] {
      const gl::Canvas canvas(backend_.context(), side, side);
      const gl::Area all{0, 0, side, side};
      return run_.medianSeconds(21, [&] {
        // Mesa skips the upload of an image that it has just drawn.
        ++keystream[0];
        text[0] += 3;
        canvas.draw(all, format, gl::clientMemory(keystream.data()), gl::Write::Replace);
        canvas.draw(all, format, gl::clientMemory(text.data()), gl::Write::Xor);
        canvas.read(all, format, gl::clientMemory(result.data()));
      });
    });
    requireXor(result, text, keystream);
    return 1000 * gigabytesPerSecond(text.size(), seconds);
  }

  // Each pass encrypts the output of the one before, and nothing crosses the bus in between.
  double pixelAesRate(const gl::Channels& channels) {
    gl::PixelAes& pipeline = backend_.pipeline();
    pipeline.useOnly(channels);
    const auto blocks = static_cast<uint32_t>(kAesRows * channels.size());
    const Bytes start = reference::randomBytes(blocks * kAesBlockSize, 3);
    Bytes text = start;
    uint64_t passes = 0;
    const double seconds = backend_.context().make([&] {
      pipeline.loadKey({0, kAesRows}, key_, Direction::Encrypt);
      pipeline.loadData({0, kAesRows}, gl::clientMemory(text.data()), blocks, gl::Write::Replace);
      const double median = run_.medianSeconds(5, [&] {
        pipeline.runAllRounds(kAesRows, Direction::Encrypt, aesRounds(key_.size()));
        gl::Canvas::wait();
        ++passes;
      });
      pipeline.readData({0, kAesRows}, gl::clientMemory(text.data()), blocks);
      return median;
    });
    requireEqual(text, encryptedAgain(start, passes));
    return 8000 * gigabytesPerSecond(text.size(), seconds);
  }

  // One core encrypts one block again and again.
  template <typename Encrypt>
  double chainRate(Encrypt encrypt) {
    constexpr uint64_t kLinks = 20000;
    Block block{};
    uint64_t passes = 0;
    const double seconds = run_.medianSeconds(15, [&] {
      for (uint64_t i = 0; i < kLinks; ++i) encrypt(block);
      passes += kLinks;
    });
    requireEqual(block, encryptedAgain(Bytes(block.size()), passes));
    return 8000 * gigabytesPerSecond(kLinks * block.size(), seconds);
  }

  Bytes encryptedAgain(Bytes text, uint64_t times) const {
    reference::Encryptor encryptor("aes-128-ecb", key_, {});
    while (times-- > 0) encryptor.update(text);
    return text;
  }

  Run& run_;
  gl::FixedBackend& backend_;
  Bytes key_ = reference::randomBytes(16, 4);
};

}  // namespace

void measurePaperTables(Run& run) {
  if (!run.wantsAnyOf("gl/table-")) return;
  const EngineHandle engine = run.open("the CryptoGraphics tables", "gl", "fixed");
  if (!engine) return;
  PaperTables tables(run, dynamic_cast<gl::FixedBackend&>(*engine->engine->backend));
  tables.xorOnCpu();
  tables.xorOnPixels();
  tables.aes();
}

}  // namespace pxc::bench
