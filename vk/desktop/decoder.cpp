#include "vk/desktop/decoder.h"

#include <algorithm>
#include <cstring>

#include "shaders/desktop_order.h"

namespace pxc::vk {
namespace {

Handle<VkSemaphore> makeDesktopTimeline(const Device& device) {
  if ((device.handles().flags & PXC_VULKAN_TIMELINE_SEMAPHORES) == 0) {
    fail(PXC_ERROR_UNSUPPORTED,
         "a desktop needs timeline semaphores; on your own device, enable them and set "
         "PXC_VULKAN_TIMELINE_SEMAPHORES");
  }
  return makeTimeline(device);
}

DesktopDecoder::Result resultOf(uint32_t faults) {
  using Result = DesktopDecoder::Result;
  checkFinished(faults);
  if ((faults & Report::kForged) != 0) return Result::Forged;
  if ((faults & Report::kSkipped) != 0) return Result::Skipped;
  return faults != 0 ? Result::Malformed : Result::Applied;
}

}  // namespace

VulkanDesktop::Slot::Slot(const Device& device, PipelineCache& pipelines)
    : commands(device),
      records(device, commands),
      upload(device),
      small(device, pipelines),
      planes(device, Placement::Device),
      verdict(device, sizeof(Report), Placement::Host) {}

VulkanDesktop::VulkanDesktop(const Device& device, Ciphers& ciphers, uint32_t maxInFlight)
    : device_(device),
      ciphers_(ciphers),
      timeline_(makeDesktopTimeline(device)),
      stages_(device, ciphers.pipelines()),
      orderStage_(device, kDesktopOrderSpirv, {3}),
      order_(device, sizeof(uint32_t), Placement::Device),
      cursor_(device, {kMaxCursorSide, kMaxCursorSide}) {
  for (uint32_t i = 0; i < maxInFlight; ++i) slots_.emplace_back(device, ciphers.pipelines());
  Commands& commands = slots_.front().commands;
  commands.begin();
  commands.clear(cursor_.handle(), {});
  commands.submitAndWait();
}

VulkanDesktop::~VulkanDesktop() {
  for (Slot& slot : slots_) bestEffort([&] { slot.commands.wait(); });
}

bool VulkanDesktop::isReadyFor(const Picture& update) const {
  const uint64_t planesSize = DesktopStages::planesSize(update);
  return imageFits(update) && (planesSize == 0 || slots_[slotNumber(submitted_)].planes.holds(planesSize));
}

void VulkanDesktop::recordOrder(Slot& slot, bool drawing) {
  const uint32_t push = drawing ? 1 : 0;
  slot.commands.dispatch({orderStage_,
                          {slot.records.results(), order_.range(), slot.verdict.range()},
                          viewOf(&push, sizeof push)});
}

void VulkanDesktop::recordStages(Slot& slot, const SealedPayload& payload, const Picture& update,
                                 std::span<const Tile> tiles, bool followsLatest) {
  Commands& commands = slot.commands;
  const uint64_t planesSize = DesktopStages::planesSize(update);
  const Memory planes = planesSize > 0 ? slot.planes.atLeast(planesSize).memory() : Memory{};
  const std::vector<Piece> pieces = slot.upload.stage({&payload}, ciphers_.copiers());
  const Piece& piece = pieces.front();
  Plan plan({SealedPayload::cipher(), Direction::Decrypt}, pieces);
  const Range tilesOnDevice = ciphers_.record(plan, slot.records, viewOf(tiles.data(), tiles.size_bytes()));
  const UpdateJob job{update,
                      slot.records.results(),
                      {piece.output, piece.size},
                      tilesOnDevice,
                      static_cast<uint32_t>(tiles.size()),
                      planes,
                      slot.resized ? *slot.resized : *image_,
                      cursor_};

  if (slot.resized) commands.clear(slot.resized->handle(), {{0, 0, 0, 1}});
  commands.stage("check", slot.resized ? BarrierScope::All : BarrierScope::Shaders);
  stages_.recordChecks(commands, job);
  if (followsLatest) recordOrder(slot, false);
  const auto isCopy = [](const Rectangle& rectangle) { return rectangle.encoding == Encoding::Copy; };
  commands.stage("draw",
                 std::ranges::any_of(update.rectangles, isCopy) ? BarrierScope::All : BarrierScope::Shaders);
  stages_.recordDrawing(commands, job);
  recordOrder(slot, true);
}

void VulkanDesktop::submit(const SealedPayload& payload, const Picture& update, bool standsAlone) {
  Slot& slot = slots_[slotNumber(submitted_)];
  slot.resized = imageFits(update) ? nullptr : std::make_unique<Image>(device_, update.size);
  new (slot.verdict.mapped().data()) Report{Report::kUnfinished};
  const auto tiles = DesktopStages::tilesOf(update, static_cast<uint32_t>(payload.ciphertext.size()));
  const bool followsLatest = !standsAlone && submitted_ > retired_;
  if (!slot.resized && SmallUpdate::suits(payload, update, tiles.size())) {
    slot.small.record(slot.commands, {payload, update, tiles, followsLatest, slot.verdict.range(),
                                      ciphers_.keys(), order_.range(), *image_});
  } else {
    recordStages(slot, payload, update, tiles, followsLatest);
  }
  slot.commands.submit(awaited_, {timeline_.get(), submitted_ + 1});
  awaited_ = {};
  ++submitted_;
}

std::optional<DesktopDecoder::Result> VulkanDesktop::retire(bool wait) {
  Slot& slot = slots_[slotNumber(retired_)];
  if (!wait && !slot.commands.isDone()) return std::nullopt;
  slot.commands.wait();
  uint32_t faults = 0;
  std::memcpy(&faults, slot.verdict.mapped().data(), sizeof faults);
  const Result result = resultOf(faults);
  ++retired_;
  if (slot.resized && result == Result::Applied) image_ = std::move(slot.resized);
  slot.resized.reset();
  return result;
}

pxc_vulkan_desktop VulkanDesktop::handles() const {
  device_.checkNotLost();
  if (!image_) fail(PXC_ERROR_STATE, "no frame of the desktop has come yet");
  return {sizeof(pxc_vulkan_desktop),
          image_->handle(),
          cursor_.handle(),
          Image::kFormat,
          VK_IMAGE_LAYOUT_GENERAL,
          image_->size().width,
          image_->size().height,
          timeline_.get(),
          submitted_};
}

}  // namespace pxc::vk
