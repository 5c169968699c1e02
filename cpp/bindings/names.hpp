#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

#include "covey/core/error.hpp"

/// Enumerators cross to Python as the names that users type. Each family's file lists its own.
namespace covey::bindings {

template <class Enum>
class Names {
 public:
  struct Entry {
    const char* name;
    Enum value;
  };

  Names(std::initializer_list<Entry> entries) : entries_(entries) {}

  Enum operator[](const std::string& name) const {
    for (const Entry& entry : entries_)
      if (name == entry.name) return entry.value;
    detail::fail("the core has no option named '", name, "'");
  }

  const char* name_of(Enum value) const {
    return std::ranges::find(entries_, value, &Entry::value)->name;
  }

  /// For the Python layer, which checks users' arguments against it.
  std::vector<std::string> list() const {
    std::vector<std::string> names;
    for (const Entry& entry : entries_) names.emplace_back(entry.name);
    return names;
  }

 private:
  std::vector<Entry> entries_;
};

}  // namespace covey::bindings
