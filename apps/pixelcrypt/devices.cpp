#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/survey.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"

namespace pxc::app {
namespace {

using Json = nlohmann::ordered_json;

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
    return fmt::print("      {} is passed over: {}\n", variant.name, printable(variant.problem));
  fmt::print("      {}{}\n", variant.name,
             variant.detail.empty() ? "" : fmt::format(" ({})", variant.detail));
  fmt::print("        does: {}{}\n", fmt::join(variant.ciphers, " "),
             variant.pictures ? ", and decodes pictures" : "");
  if (!variant.decryptOnly.empty())
    fmt::print("        only decrypts: {}\n", fmt::join(variant.decryptOnly, " "));
  if (!variant.warning.empty()) fmt::print("        warning: {}\n", printable(variant.warning));
}

void print(const api::DeviceReport& report) {
  if (!report.device) return fmt::print("{:<5} unavailable: {}\n", report.backend, printable(report.problem));
  fmt::print("{:<5} {} ({}){}\n", report.backend, printable(report.device->name), nameOf(report.device->kind),
             report.automatic ? ", chosen by auto" : "");
  if (!report.chosenFor.empty())
    fmt::print("      auto takes it for: {}\n", fmt::join(report.chosenFor, " "));
  if (!report.passedOver.empty())
    fmt::print("      passed over{}: {}\n", report.chosenFor.empty() ? "" : " for the rest",
               printable(report.passedOver));
  if (!report.device->video.empty()) fmt::print("      {}\n", report.device->video);
  for (const api::VariantReport& variant : report.variants) print(variant);
  if (!report.unlisted.empty()) fmt::print("      also by name: {}\n", report.unlisted);
}

}  // namespace

void listDevices(bool json) {
  Json entries = Json::array();
  for (const api::DeviceReport& report : api::surveyDevices()) {
    if (!json) print(report);
    entries.push_back(jsonOf(report));
  }
  if (json) fmt::print("{}\n", Json{{"devices", entries}}.dump(2, ' ', true, Json::error_handler_t::replace));
}

}  // namespace pxc::app
