// Which suites and results were asked for.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace pxc::bench {

// Returns the suites' names as a list for messages.
std::string suiteNames();

class Selection {
 public:
  // Takes names of suites or results. With none, every result is wanted. Throws if a name is in no suite.
  explicit Selection(std::vector<std::string> names);

  bool isEmpty() const { return names_.empty(); }
  bool wants(std::string_view name) const;
  // Works like wants(), but any leading components of the name also select it.
  bool wantsUnder(std::string_view name) const;
  // Returns true if any result whose name starts with `start` is wanted.
  bool wantsAnyOf(std::string_view start) const;
  // Suites that are slow or store something use these. They run only when the suite or one of its results is
  // named.
  bool names(std::string_view suite) const;
  bool namesResult(std::string_view name) const;

  // Throws if a requested name matches none of the results.
  void requireAllAmong(std::span<const std::string_view> results) const;

 private:
  std::vector<std::string> names_;
};

}  // namespace pxc::bench
