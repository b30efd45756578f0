#include "vk/backend.h"

#include <algorithm>
#include <deque>

#include "base/secret.h"
#include "codec/decoder_factory.h"
#include "vk/cipher/key_agreement.h"
#include "vk/cipher/tuning_file.h"
#include "vk/desktop/decoder.h"
#include "vk/jpeg/decoder.h"
#include "vk/video/decoder.h"
#include "vk/video/sample_loader.h"
#include "vk/video/slice_parser.h"

namespace pxc::vk {
namespace {

// One variant on one device.
struct Setup {
  Tuning tuning;
  DeviceInfo info;
};

Setup setupOf(const PhysicalDevice& device, const Tuning& tuning, const StoredTuning& stored) {
  DeviceInfo info{"vk", nameOf(tuning.core), device.properties.deviceName, device.kind};
  if (!takesConstantTime(device, tuning))
    info.caveats.push_back(fmt::format("table lookups on {} are not known to take constant time", info.name));
  if (!stored.warning.empty()) info.caveats.push_back(stored.warning);
  info.detail = fmt::format("{}: {}{}", tuning == stored.tuning ? "tuned" : "not tuned", tuning.summary(),
                            device.capped ? "; limits capped to Vulkan's minimum" : "");
  return {tuning, info};
}

// The default variant comes first.
std::vector<Setup> setupsFor(const PhysicalDevice& device) {
  const StoredTuning stored = readTuning(device, tuningPath(device));
  const Tuning usual = stored.tuning.value_or(builtInTuning(device));
  std::vector<Setup> setups = {setupOf(device, usual, stored)};
  for (const AesCore core : kAesCores) {
    if (core != usual.core) setups.push_back(setupOf(device, builtInTuning(device, core), stored));
  }
  return setups;
}

void checkRequirements(const PhysicalDevice& device) {
  if (device.properties.apiVersion < VK_API_VERSION_1_1)
    fail(PXC_ERROR_UNSUPPORTED, "the device lacks Vulkan 1.1");
  if (device.properties.limits.maxPerStageDescriptorStorageBuffers < Ciphers::kMaxBuffers) {
    fail(PXC_ERROR_UNSUPPORTED, "the device cannot bind {} storage buffers", Ciphers::kMaxBuffers);
  }
}

// Describes the device's video decoder, or says why a hardware device has none.
std::string videoSummary(const PhysicalDevice& device) {
  try {
    return describeVideoDecoder(device);
  } catch (const Error& error) {
    return device.kind == DeviceKind::Software ? "" : error.what();
  }
}

class QueuedRun : public Submission {
 public:
  QueuedRun(const Device& device, Ciphers& ciphers)
      : ciphers_(ciphers), commands_(device), records_(device, commands_) {}

  void start(const Work& work) override {
    plan_.assign(work, pieces);
    if (plan_.messages.empty()) return;
    ciphers_.record(plan_, records_, {});
    records_.submit();
  }

  void finish() override {
    if (!plan_.messages.empty()) plan_.takeOutcomes(records_.wait().outcomes, pieces);
  }

 private:
  Ciphers& ciphers_;
  Commands commands_;
  Records records_;
  Plan plan_;
};

// This is a base class, so that the device outlives ComputeBackend's slot tables.
struct DeviceOwner {
  std::unique_ptr<Device> vulkan;
};

class VulkanBackend : public DeviceOwner, public ComputeBackend, public DecoderFactory {
 public:
  VulkanBackend(std::unique_ptr<Device> device, Setup setup)
      : DeviceOwner{std::move(device)},
        setup_(std::move(setup)),
        commands_(*vulkan),
        staging_(*vulkan, Staging::kSize, Placement::Host),
        ciphers_(*vulkan, setup_.tuning, commands_, keys(), streamStates()) {
    excludeFromDumps(staging_.mapped());
    if (setup_.info.isHardware()) compileAhead();
  }

  const DeviceInfo& device() const override { return setup_.info; }
  MemoryKind memoryKind() const override { return MemoryKind::Vulkan; }
  Staging staging() override { return {staging_.mapped(), staging_.memory()}; }

  Staging transferStaging(uint64_t size) override {
    if (!transferStaging_)
      excludeFromDumps(transferStaging_.emplace(*vulkan, size, Placement::Host).mapped());
    return {transferStaging_->mapped(), transferStaging_->memory()};
  }

  // A piece must fit in one binding, with room to align it. Shaders count bytes in 32 bits.
  uint64_t maxPieceSize() const override {
    return std::min(2 * kGiB, (vulkan->limits().maxStorageBufferRange / kMiB - 1) * kMiB);
  }

  // A piece is one submission, and some drivers' watchdogs time the whole of that. Bitsliced blocks take
  // longer.
  uint64_t maxSerialPieceSize() const override {
    return setup_.tuning.core == AesCore::Bitsliced ? kMiB / 2 : 2 * kMiB;
  }

  std::unique_ptr<Buffer> allocate(uint64_t size) override {
    return std::make_unique<DeviceBuffer>(*vulkan, size, Placement::Device);
  }

  void copy(Memory to, Memory from, uint64_t size) override {
    commands_.begin();
    commands_.stage("copy");
    commands_.copy(to, from, size);
    commands_.submitAndWait();
  }

  // Vulkan fills only whole words, so the ends are copied.
  void zero(Memory memory, uint64_t size) override {
    const uint64_t head = std::min(size, roundUp(memory.offset, 4) - memory.offset);
    const uint64_t words = (size - head) / 4 * 4;
    commands_.begin();
    commands_.stage("zero");
    commands_.copy(memory, ciphers_.zeros(), head);
    commands_.zero(memory + head, words);
    commands_.copy(memory + (head + words), ciphers_.zeros(), size - head - words);
    commands_.submitAndWait();
  }

  void run(const Work& work, std::span<Piece> pieces) override {
    plan_.assign(work, pieces);
    if (plan_.messages.empty()) return;
    ciphers_.record(plan_);
    plan_.takeOutcomes(ciphers_.finish().outcomes, pieces);
  }

  size_t piecesPerSubmission() const override { return kPiecesPerSubmission; }
  Submission* submission(size_t index) override {
    while (submissions_.size() <= index) submissions_.emplace_back(*vulkan, ciphers_);
    return &submissions_[index];
  }

  std::unique_ptr<PictureDecoder> createPictureDecoder() override {
    return std::make_unique<JpegDecoder>(*vulkan, commands_, ciphers_);
  }
  std::unique_ptr<SampleLoader> createSampleLoader() override {
    return vk::createSampleLoader(*vulkan, commands_, ciphers_);
  }
  std::unique_ptr<h264::SliceParser> createH264SliceParser() override {
    return vk::createH264SliceParser(*vulkan, commands_, ciphers_);
  }
  std::unique_ptr<h265::SliceParser> createH265SliceParser() override {
    return vk::createH265SliceParser(*vulkan, commands_, ciphers_);
  }
  std::unique_ptr<DesktopDecoder> createDesktopDecoder(uint32_t maxInFlight) override {
    return std::make_unique<VulkanDesktop>(*vulkan, ciphers_, maxInFlight);
  }
  std::unique_ptr<KeyAgreement> createKeyAgreement() override {
    return vk::createKeyAgreement(*this, commands_, ciphers_);
  }

 private:
  // With an empty cache, a GPU's driver takes tenths of a second over each. JPEG's add nothing to the wait.
  void compileAhead() {
    std::vector<BoundShader> shaders = ciphers_.selfTestShaders();
    shaders.insert(shaders.end(), {JpegStages::blocksShader(), JpegStages::colourShader()});
    ciphers_.pipelines().compile(shaders);
  }

  void setUpKey() override {
    ciphers_.recordKeySetup(staging_.memory());
    ciphers_.finish();
  }

  Setup setup_;
  Commands commands_;
  DeviceBuffer staging_;
  std::optional<DeviceBuffer> transferStaging_;
  Ciphers ciphers_;
  Plan plan_;
  std::deque<QueuedRun> submissions_;
};

std::unique_ptr<Backend> open(const Instance& instance, const PhysicalDevice& physical, const Setup& setup) {
  checkRequirements(physical);
  const auto family = physical.mainFamily();
  if (!family) fail(PXC_ERROR_UNSUPPORTED, "the device has no compute queue");
  return std::make_unique<VulkanBackend>(std::make_unique<Device>(instance, physical, *family), setup);
}

}  // namespace

std::vector<Candidate> findDevices() {
  const Instance instance = createInstance();
  std::vector<Candidate> candidates;
  for (const PhysicalDevice& physical : physicalDevices(instance.get())) {
    const std::vector<Setup> setups = setupsFor(physical);
    Candidate& candidate = candidates.emplace_back(Candidate{setups.front().info});
    candidate.device.video = videoSummary(physical);
    for (const Setup& setup : setups)
      candidate.variants.push_back({setup.info.variant, [=] { return open(instance, physical, setup); }});
  }
  return candidates;
}

std::unique_ptr<Backend> createBackend(const pxc_vulkan_device& borrowed) {
  auto device = std::make_unique<Device>(borrowed);
  checkRequirements(device->physical());
  Setup setup = setupsFor(device->physical()).front();
  return std::make_unique<VulkanBackend>(std::move(device), std::move(setup));
}

std::unique_ptr<Backend> createBackend(const pxc_vulkan_device& borrowed, const Tuning& tuning) {
  auto device = std::make_unique<Device>(borrowed);
  checkRequirements(device->physical());
  checkSafe(tuning, device->physical());
  Setup setup = setupOf(device->physical(), tuning, {});
  return std::make_unique<VulkanBackend>(std::move(device), std::move(setup));
}

pxc_vulkan_device handlesOf(const Backend& backend) {
  const auto* ours = dynamic_cast<const VulkanBackend*>(&backend);
  if (ours == nullptr)
    fail(PXC_ERROR_UNSUPPORTED, "a {} engine has no Vulkan device", backend.device().backend);
  return ours->vulkan->handles();
}

pxc_vulkan_picture pictureOf(const PictureDecoder* decoder, std::optional<size_t> index) {
  const auto* ours = dynamic_cast<const JpegDecoder*>(decoder);
  if (const Image* image = ours != nullptr ? ours->image(index) : nullptr) return image->asPicture();
  if (index) fail(PXC_ERROR_STATE, "the latest call decoded no picture {}", *index);
  fail(PXC_ERROR_STATE, "no picture has been decoded with Vulkan");
}

pxc_vulkan_desktop imagesOf(const DesktopDecoder& decoder) {
  return dynamic_cast<const VulkanDesktop&>(decoder).handles();
}

void awaitBeforeNextUpdate(DesktopDecoder& decoder, VkSemaphore semaphore, uint64_t value) {
  dynamic_cast<VulkanDesktop&>(decoder).follow({semaphore, value});
}

}  // namespace pxc::vk
