// Tests the order of `auto` on other kinds of machine, by relabelling this machine's real devices.
#include <algorithm>

#include "api/survey.h"
#include "engine/cpu/backend.h"
#include "gl/backend.h"
#include "tests/support/vector.h"
#include "vk/backend.h"

namespace pxc::test {
namespace {

using Entries = std::vector<api::BackendEntry>;

api::BackendEntry withKind(DeviceKind kind, const char* name, std::vector<Candidate> (*find)()) {
  Candidate candidate = find().at(0);
  candidate.device.kind = kind;
  candidate.variants.resize(1);
  return {name, [candidate] { return std::vector{candidate}; }, true};
}

api::BackendEntry missing(const char* name) {
  return {name, []() -> std::vector<Candidate> { fail(PXC_ERROR_UNAVAILABLE, "no driver"); }, true};
}

api::BackendEntry failing(api::BackendEntry entry) {
  Candidate candidate = entry.find().at(0);
  candidate.variants[0].open = []() -> std::unique_ptr<Backend> {
    fail(PXC_ERROR_DEVICE, "it failed its self-test");
  };
  entry.find = [candidate] { return std::vector{candidate}; };
  return entry;
}

std::string chosen(const Entries& entries, const char* cipher) {
  return api::chooseBackend(
             {.cipher = cipher != nullptr ? &cipherNamed(cipher) : nullptr, .allowUnprotected = true},
             entries)
      .backend->device()
      .backend;
}

}  // namespace

TEST_CASE("hardware comes first, then software Vulkan, then software OpenGL" *
          doctest::test_suite("api/choice")) {
  engine();
  const api::BackendEntry realVk = withKind(DeviceKind::Integrated, "vk", vk::findDevices);
  const api::BackendEntry softVk = withKind(DeviceKind::Software, "vk", vk::findDevices);
  const api::BackendEntry realGl = withKind(DeviceKind::Unknown, "gl", gl::findDevices);
  const api::BackendEntry softGl = withKind(DeviceKind::Software, "gl", gl::findDevices);
  const api::BackendEntry host{"cpu", cpu::findDevices, false};

  CHECK(chosen({realVk, realGl}, "aes-128-ctr") == "vk");
  CHECK(chosen({softVk, softGl}, "aes-128-ctr") == "vk");
  CHECK(chosen({failing(realVk), realGl}, "aes-128-ctr") == "gl");
  CHECK(chosen({softVk, failing(realGl)}, "aes-128-ctr") == "vk");
  CHECK(chosen({softVk, missing("gl")}, "aes-128-ctr") == "vk");
  CHECK(chosen({missing("vk"), softGl, host}, nullptr) == "gl");
  CHECK(statusOf([&] { chosen({missing("vk"), softGl, host}, "aes-128-gcm"); }) == PXC_ERROR_UNAVAILABLE);

  CHECK(api::chooseBackend({.allowUnprotected = true}, Entries{missing("cuda"), realVk}).passedOver.empty());
  const std::string reasons =
      api::chooseBackend({.allowUnprotected = true}, Entries{softVk, failing(realGl)}).passedOver;
  CHECK((reasons.starts_with("gl on ") && reasons.ends_with(": it failed its self-test")));

  const Entries onlyGlIsReal = {softVk, realGl, host};
  CHECK(chosen(onlyGlIsReal, "aes-128-ctr") == "gl");
  CHECK(chosen(onlyGlIsReal, "aes-128-gcm") == "vk");
  CHECK(chosen(onlyGlIsReal, nullptr) == "vk");
  const std::vector<api::DeviceReport> reports = api::surveyDevices(onlyGlIsReal);
  CHECK(reports.at(0).chosenFor.front() == "aes-128-gcm");
  CHECK(std::ranges::count(reports[0].chosenFor, "aes-128-cbc/encrypt") == 1);
  CHECK(std::ranges::count(reports.at(1).chosenFor, "aes-128-cbc/decrypt") == 1);
  CHECK(reports[0].passedOver.starts_with("gl on "));
  CHECK((reports[0].automatic && !reports.at(1).automatic));
  CHECK(reports[1].chosenFor.front() == "aes-128-ctr");
}

TEST_CASE("without permission, only a discrete GPU is taken, and gl only by name" *
          doctest::test_suite("api/choice")) {
  engine();
  const auto statusFor = [](const Entries& entries, const char* backend) {
    return statusOf([&] { api::chooseBackend({.backend = backend}, entries); });
  };
  for (const DeviceKind kind : {DeviceKind::Integrated, DeviceKind::Unknown, DeviceKind::Software}) {
    const Entries entries = {withKind(kind, "vk", vk::findDevices), withKind(kind, "gl", gl::findDevices)};
    for (const char* backend : {"auto", "vk", "gl"})
      CHECK(statusFor(entries, backend) == PXC_ERROR_UNPROTECTED);
  }
  const api::BackendEntry discreteGl = withKind(DeviceKind::Discrete, "gl", gl::findDevices);
  CHECK(statusFor({discreteGl}, "auto") == PXC_ERROR_UNPROTECTED);
  CHECK(statusFor({discreteGl}, "gl") == PXC_OK);
  CHECK(statusFor({{"cpu", cpu::findDevices, false}}, "cpu") == PXC_OK);
  CHECK(statusFor({missing("vk")}, "auto") == PXC_ERROR_UNAVAILABLE);

  const Entries laptop = {withKind(DeviceKind::Integrated, "gl", gl::findDevices),
                          withKind(DeviceKind::Discrete, "vk", vk::findDevices)};
  const api::Choice choice = api::chooseBackend({.cipher = &cipherNamed("aes-128-ctr")}, laptop);
  CHECK(choice.backend->device().backend == "vk");
  CHECK(choice.passedOver.ends_with("shares system RAM, so keys and plaintext are in it"));
}

}  // namespace pxc::test
