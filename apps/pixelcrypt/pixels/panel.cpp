#include "apps/pixelcrypt/pixels/panel.h"

#include "api/handles.h"
#include "apps/pixelcrypt/pixels/side_context.h"
#include "base/host_crypto.h"
#include "gl/fixed/backend.h"

namespace pxc::app {
namespace {

constexpr const char* kCipher = "aes-128-ctr";
constexpr uint32_t kZoom = 3;
constexpr int kRowsShown = EncryptedImage::kBounds.height / kZoom;
constexpr int kMargin = 16;
constexpr int kPictureLeft = Panel::kSize.width - EncryptedImage::kBounds.width - kMargin;

EngineHandle openFixedEngine() {
  return EngineHandle(api::testedEngineOn(std::make_unique<gl::FixedBackend>(openSideContext())).release());
}

void applyKeystream(pxc_engine* engine, const KeyHandle& key, const Block& counter, MutableBytes text) {
  pxc_message message{sizeof message, key.get(), counter.data(), counter.size()};
  message.input = message.output = hostMemory(text);
  checkStatus(pxc_encrypt(engine, &message, 1, nullptr));
}

}  // namespace

EncryptedImage::EncryptedImage(Size imageSize, Bytes rgb)
    : size(imageSize), ciphertext(std::move(rgb)), key(16) {
  fillRandom(key);
  fillRandom(std::span(counter).first(12));
  const EngineHandle host = createEngine("cpu");
  applyKeystream(host.get(), importKey(host.get(), kCipher, key), counter, ciphertext);
}

// The shader variant works in the window's own context, and so can decrypt straight into its texture.
Panel::Panel(std::string variant, const EncryptedImage& image)
    : variant_(std::move(variant)),
      image_(image),
      picture_(image.size, image.ciphertext),
      heading_(variant_) {
  try {
    const bool fixed = variant_ == "fixed";
    engine_ = fixed ? openFixedEngine()
                    : create<EngineHandle>(pxc_engine_create_gl_with_flags, PXC_ALLOW_UNPROTECTED);
    key_ = importKey(engine_.get(), kCipher, image.key);
    Backend& backend = *engine_->engine->backend;
    snapshots_ = gl::captureRounds(backend, image.key, image.counter, kRowsShown);
    heading_ += fmt::format(
        ": {} ({})", fixed ? "colour maps, pixel copies and XOR" : "a fragment shader, one block a pixel",
        backend.device().detail);
  } catch (const Error& error) {
    problem_ = fmt::format("this driver cannot run the {} variant: {}", variant_, error.what());
  }
}

ByteView Panel::ciphertextOf(uint32_t strip) const {
  const size_t size = size_t{3} * image_.size.width * EncryptedImage::kStripRows;
  const ByteView rest = ByteView(image_.ciphertext).subspan(strip * size);
  return rest.first(std::min(size, rest.size()));
}

void Panel::decryptStrip(uint32_t strip) const {
  const ByteView ciphertext = ciphertextOf(strip);
  const uint32_t width = image_.size.width;
  const uint32_t top = strip * EncryptedImage::kStripRows;
  const Block counter = advanced(Mode::Ctr, image_.counter, uint64_t{3} * width * top / kAesBlockSize);
  if (variant_ == "fixed") {
    Bytes text(ciphertext.begin(), ciphertext.end());
    applyKeystream(engine_.get(), key_, counter, text);
    return picture_.setRows(top, text);
  }
  const pxc_gl_image part{sizeof part,
                          key_.get(),
                          counter.data(),
                          counter.size(),
                          hostMemory(ciphertext),
                          GL_RGB,
                          picture_.texture(),
                          0,
                          top,
                          width,
                          static_cast<uint32_t>(ciphertext.size() / 3 / width)};
  checkStatus(pxc_gl_decrypt_texture(&part));
}

void Panel::decryptUpTo(uint32_t strips) {
  if (!problem_.empty()) return;
  for (; decrypted_ < strips; ++decrypted_) decryptStrip(decrypted_);
  for (; decrypted_ > strips; --decrypted_)
    picture_.setRows((decrypted_ - 1) * EncryptedImage::kStripRows, ciphertextOf(decrypted_ - 1));
}

void Panel::draw(int top, uint32_t snapshot) const {
  Canvas::write(heading_, {kMargin, top}, Canvas::TextColour::Bright);
  const int labels = top + 32;
  const int areas = top + 56;
  if (!problem_.empty()) return Canvas::write(problem_, {kMargin, labels}, Canvas::TextColour::Dim);

  int left = kMargin;
  for (const gl::AreaPicture& area : snapshots_.at(snapshot)) {
    // The shader has one copy of the key, which would be too thin to see.
    const Size shown{kZoom * area.size.width, kZoom * std::max(area.size.height, 16U)};
    Canvas::write(area.name, {left, labels}, Canvas::TextColour::Dim);
    Canvas::draw(Image(area.size, area.rgb), {left, areas}, shown);
    constexpr uint32_t kRoundKeyWidth = kZoom * kAesBlockSize;
    if (area.name == "KEY" && snapshot > 0)
      Canvas::outline({left + static_cast<int>((snapshot - 1) * kRoundKeyWidth), areas},
                      {kRoundKeyWidth, shown.height});
    left += static_cast<int>(shown.width) + kMargin;
  }
  Canvas::write("IMAGE", {kPictureLeft, labels}, Canvas::TextColour::Dim);
  Canvas::draw(picture_, {kPictureLeft, areas}, picture_.size());
}

}  // namespace pxc::app
