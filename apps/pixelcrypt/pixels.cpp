// The CryptoGraphics paper at work: AES's rounds as pixels, and then an image being decrypted.
#include <chrono>
#include <complex>

#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"
#include "apps/pixelcrypt/pixels/panel.h"
#include "media/still.h"

namespace pxc::app {
namespace {

using Timer = std::chrono::steady_clock;

constexpr int kHeaderHeight = 52;
constexpr int kFooterTop = kHeaderHeight + 2 * Panel::kSize.height;

// Draws the Mandelbrot set, for when no image is given.
media::Still drawnPicture() {
  constexpr int kMaxSteps = 48;
  media::Still still{EncryptedImage::kBounds};
  for (uint32_t y = 0; y < still.size.height; ++y) {
    for (uint32_t x = 0; x < still.size.width; ++x) {
      const std::complex<double> point(x / 115.0 - 2.35, y / 115.0 - 1.15);
      int steps = 0;
      for (std::complex<double> z = 0; steps < kMaxSteps && std::norm(z) < 4; z = z * z + point) ++steps;
      for (const int gain : {11, 6, 22})
        still.rgb.push_back(static_cast<uint8_t>(std::min(255, steps % kMaxSteps * gain)));
    }
  }
  return still;
}

// Steps through each snapshot of the rounds, and then each strip of the image.
class Slideshow {
 public:
  explicit Slideshow(uint32_t strips) : last_(Panel::kSnapshots - 1 + strips) {}

  uint32_t snapshot() const { return std::min(step_, Panel::kSnapshots - 1); }
  uint32_t strips() const { return step_ - snapshot(); }

  std::string caption() const {
    if (step_ == last_) return "The image is decrypted";
    if (strips() > 0) return "The image is XORed with keystream made in this way";
    if (step_ == 0) return "AES-128-CTR: DATA holds the counters, and KEY the round keys";
    if (step_ == 1) return "The first round key is XORed into DATA";
    return fmt::format("Round {} of 10: DATA goes through the S-box{}, and is XORed with a round key",
                       step_ - 1, step_ < 11 ? ", is mixed" : "");
  }

  // Returns the time until the next step is due.
  double secondsLeft() const {
    if (paused_ || step_ == last_) return 60;
    return (strips() > 0 ? 0.12 : 0.7) - std::chrono::duration<double>(Timer::now() - shown_).count();
  }
  void advanceIfDue() {
    if (secondsLeft() <= 0) goTo(step_ + 1);
  }

  void handle(Canvas::Command command) {
    paused_ = command == Canvas::Command::TogglePause ? !paused_ : command != Canvas::Command::Restart;
    if (command == Canvas::Command::Forward) goTo(step_ + 1);
    if (command == Canvas::Command::Back && step_ > 0) goTo(step_ - 1);
    if (command == Canvas::Command::Restart) goTo(0);
  }

 private:
  void goTo(uint32_t step) {
    step_ = std::min(step, last_);
    shown_ = Timer::now();
  }

  uint32_t last_;
  uint32_t step_ = 0;
  bool paused_ = false;
  Timer::time_point shown_ = Timer::now();
};

}  // namespace

void showPixels(const std::optional<std::string>& path) {
  media::Still still =
      path ? media::readStill(media::Location(*path, say), EncryptedImage::kBounds) : drawnPicture();
  const EncryptedImage image(still.size, std::move(still.rgb));
  Canvas canvas({Panel::kSize.width, kFooterTop + 28});
  std::array panels = {Panel("fixed", image), Panel("shader", image)};
  for (const Panel& panel : panels) {
    if (!panel.problem().empty()) warn(panel.problem());
  }
  if (!panels[0].problem().empty() && !panels[1].problem().empty())
    fail(PXC_ERROR_UNAVAILABLE, "neither variant can run; 'pixelcrypt devices' says more");

  for (Slideshow slideshow(image.strips());; slideshow.advanceIfDue()) {
    canvas.begin();
    Canvas::write(slideshow.caption(), {16, 14}, Canvas::TextColour::Accent);
    for (size_t i = 0; i < panels.size(); ++i) {
      panels[i].decryptUpTo(slideshow.strips());
      panels[i].draw(kHeaderHeight + static_cast<int>(i * Panel::kSize.height), slideshow.snapshot());
    }
    Canvas::write("Space: pause     Left, Right: step     Home: again     Q: quit", {16, kFooterTop},
                  Canvas::TextColour::Dim);
    canvas.present("pixelcrypt - " + slideshow.caption());
    for (const Canvas::Command command : canvas.wait(slideshow.secondsLeft())) {
      if (command == Canvas::Command::Quit) return;
      if (command != Canvas::Command::Redraw) slideshow.handle(command);
    }
  }
}

}  // namespace pxc::app
