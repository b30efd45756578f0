#include "api/survey.h"

#include <algorithm>

#include "codec/decoder_factory.h"
#include "engine/self_test.h"

namespace pxc::api {
namespace {

VariantReport examine(const Variant& variant, const std::function<void()>& tested) {
  VariantReport report{variant.name};
  try {
    const std::unique_ptr<Backend> backend = variant.open();
    selfTest(*backend);
    report.detail = backend->device().detail;
    report.warning = warningFor(backend->device());
    report.pictures = DecoderFactory::find(*backend) != nullptr;
    for (const Cipher& cipher : allCiphers()) {
      if (!backend->supports(cipher, Direction::Decrypt)) continue;
      selfTest(*backend, cipher);
      tested();
      (backend->supports(cipher, Direction::Encrypt) ? report.ciphers : report.decryptOnly)
          .emplace_back(cipher.name);
    }
  } catch (const Error& error) {
    report = {variant.name, error.what()};
  }
  return report;
}

std::vector<DeviceReport> examine(const BackendEntry& entry, const std::function<void()>& tested) {
  std::vector<DeviceReport> reports;
  try {
    for (const Candidate& candidate : entry.candidates()) {
      DeviceReport report{entry.name, candidate.device, static_cast<uint32_t>(reports.size() + 1)};
      for (const Variant& variant : candidate.variants) {
        if (variant.listed) report.variants.push_back(examine(variant, tested));
      }
      report.unlisted = candidate.unlisted;
      report.problem = report.variants.front().problem;
      if (!entry.automatic) report.passedOver = "it is used only when named";
      reports.push_back(std::move(report));
    }
  } catch (const Error& error) {
    reports.push_back({.backend = entry.name, .problem = error.what()});
  }
  return reports;
}

bool offers(const DeviceReport& report, const Cipher& cipher, Direction direction) {
  const VariantReport& variant = report.variants.front();
  return std::ranges::count(variant.ciphers, cipher.name) > 0 ||
         (direction == Direction::Decrypt && std::ranges::count(variant.decryptOnly, cipher.name) > 0);
}

// Returns the first device that offers the cipher, or null, and marks the later ones as passed over.
DeviceReport* firstToOffer(std::span<DeviceReport* const> order, const Cipher& cipher, Direction direction) {
  DeviceReport* first = nullptr;
  for (DeviceReport* report : order) {
    if (!offers(*report, cipher, direction)) continue;
    if (first == nullptr) {
      first = report;
    } else if (report->passedOver.empty()) {
      report->passedOver = fmt::format("{} on {} comes first", first->backend, first->device->name);
    }
  }
  return first;
}

void markChoices(std::vector<DeviceReport>& reports) {
  std::vector<DeviceReport*> order;
  for (DeviceReport& report : reports) {
    if (report.problem.empty() && report.passedOver.empty()) order.push_back(&report);
  }
  std::stable_partition(order.begin(), order.end(),
                        [](const DeviceReport* report) { return report->device->isHardware(); });

  DeviceReport* automatic = order.empty() ? nullptr : order.front();
  for (const Cipher& cipher : allCiphers()) {
    DeviceReport* encrypts = firstToOffer(order, cipher, Direction::Encrypt);
    DeviceReport* decrypts = firstToOffer(order, cipher, Direction::Decrypt);
    if (encrypts != nullptr)
      encrypts->chosenFor.push_back(fmt::format("{}{}", cipher.name, encrypts == decrypts ? "" : "/encrypt"));
    if (decrypts != encrypts) decrypts->chosenFor.push_back(fmt::format("{}/decrypt", cipher.name));
    if (&cipher == &expectedCipher() && encrypts != nullptr) automatic = encrypts;
  }
  if (automatic != nullptr) automatic->automatic = true;
}

}  // namespace

std::vector<DeviceReport> surveyDevices(std::span<const BackendEntry> backends,
                                        const std::function<void()>& tested) {
  std::vector<DeviceReport> reports;
  for (const BackendEntry& entry : backends)
    std::ranges::move(examine(entry, tested), std::back_inserter(reports));
  markChoices(reports);
  return reports;
}

}  // namespace pxc::api
