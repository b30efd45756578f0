#include <fmt/ranges.h>

#include "api/survey.h"
#include "apps/common/json.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"

namespace pxc::app {
namespace {

const char* nameOf(DeviceKind kind) {
  constexpr std::array kNames = {"discrete", "integrated", "unknown", "software", "cpu"};
  return kNames.at(static_cast<size_t>(kind));
}

void addIfAny(Json& entry, const char* name, const std::string& text) {
  if (!text.empty()) entry[name] = text;
}

Json jsonOf(const api::VariantReport& variant) {
  Json entry = {{"variant", variant.name},
                {"available", variant.problem.empty()},
                {"ciphers", variant.ciphers},
                {"decrypt_only", variant.decryptOnly},
                {"pictures", variant.pictures}};
  addIfAny(entry, "problem", variant.problem);
  addIfAny(entry, "detail", variant.detail);
  addIfAny(entry, "warning", variant.warning);
  return entry;
}

// A device's entry also has the fields of its default variant.
Json jsonOf(const api::DeviceReport& report) {
  Json entry = {
      {"backend", report.backend}, {"available", report.problem.empty()}, {"auto", report.automatic}};
  addIfAny(entry, "problem", report.problem);
  if (!report.device) return entry;
  entry["number"] = report.number;
  entry["name"] = report.device->name;
  entry["kind"] = nameOf(report.device->kind);
  entry.update(jsonOf(report.variants.front()));
  addIfAny(entry, "video", report.device->video);
  entry["auto_for"] = report.chosenFor;
  addIfAny(entry, "passed_over", report.passedOver);
  for (const api::VariantReport& variant : report.variants) entry["variants"].push_back(jsonOf(variant));
  addIfAny(entry, "more_variants", report.unlisted);
  return entry;
}

void print(const api::VariantReport& variant) {
  if (!variant.problem.empty())
    return printLine("      {} is passed over: {}", variant.name, variant.problem);
  printLine("      {}{}", variant.name, variant.detail.empty() ? "" : fmt::format(" ({})", variant.detail));
  printLine("        does: {}{}", fmt::join(variant.ciphers, " "),
            variant.pictures ? ", and decodes pictures" : "");
  if (!variant.decryptOnly.empty())
    printLine("        only decrypts: {}", fmt::join(variant.decryptOnly, " "));
  if (!variant.warning.empty()) printLine("        warning: {}", variant.warning);
}

void print(const api::DeviceReport& report) {
  if (!report.device) return printLine("{:<5} unavailable: {}", report.backend, report.problem);
  printLine("{:<5} {} ({}){}", report.backend, report.device->name, nameOf(report.device->kind),
            report.automatic ? ", chosen by auto" : "");
  if (!report.chosenFor.empty()) printLine("      auto takes it for: {}", fmt::join(report.chosenFor, " "));
  if (!report.passedOver.empty())
    printLine("      passed over{}: {}", report.chosenFor.empty() ? "" : " for the rest", report.passedOver);
  if (!report.device->video.empty()) printLine("      {}", report.device->video);
  for (const api::VariantReport& variant : report.variants) print(variant);
  if (!report.unlisted.empty()) printLine("      also by name: {}", report.unlisted);
}

// A driver can take seconds to compile each variant's shaders.
std::vector<api::DeviceReport> surveyWithProgress() {
  Progress progress("Tested", 0, "ciphers");
  int tested = 0;
  return api::surveyDevices(api::allBackends(), [&] { progress.update(++tested); });
}

}  // namespace

void listDevices(bool json) {
  Json entries = Json::array();
  for (const api::DeviceReport& report : surveyWithProgress()) {
    if (!json) print(report);
    entries.push_back(jsonOf(report));
  }
  if (json) fmt::print("{}", textOf({{"devices", entries}}));
}

}  // namespace pxc::app
