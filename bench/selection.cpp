#include "bench/selection.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/error.h"

namespace pxc::bench {
namespace {

constexpr std::array kSuites = {"cuda",   "vk",   "gl",    "frames",         "sizes",  "leakage",
                                "mobile", "tune", "vault", "vault-software", "shield", "shield-software",
                                "age"};

std::string_view suiteOf(std::string_view name) { return name.substr(0, name.find('/')); }

bool isUnder(std::string_view name, const std::string& start) {
  return name == start || name.starts_with(start + "/");
}

[[noreturn]] void failUnknown(const std::string& name) {
  fail(PXC_ERROR_ARGUMENT, "there is no suite or result named {}; the suites are {}", name, suiteNames());
}

}  // namespace

std::string suiteNames() { return fmt::to_string(fmt::join(kSuites, ", ")); }

Selection::Selection(std::vector<std::string> names) : names_(std::move(names)) {
  for (const std::string& name : names_) {
    if (std::ranges::count(kSuites, suiteOf(name)) == 0) failUnknown(name);
  }
}

bool Selection::wants(std::string_view name) const {
  return isEmpty() || namesResult(name) || namesResult(suiteOf(name));
}

bool Selection::wantsUnder(std::string_view name) const {
  return isEmpty() ||
         std::ranges::any_of(names_, [&](const std::string& each) { return isUnder(name, each); });
}

bool Selection::wantsAnyOf(std::string_view start) const {
  return wants(start) ||
         std::ranges::any_of(names_, [&](const std::string& each) { return each.starts_with(start); });
}

bool Selection::names(std::string_view suite) const {
  return std::ranges::any_of(names_, [&](const std::string& each) { return suiteOf(each) == suite; });
}

bool Selection::namesResult(std::string_view name) const { return std::ranges::count(names_, name) > 0; }

void Selection::requireAllAmong(std::span<const std::string_view> results) const {
  for (const std::string& name : names_) {
    if (std::ranges::none_of(results, [&](std::string_view result) { return isUnder(result, name); }))
      failUnknown(name);
  }
}

}  // namespace pxc::bench
