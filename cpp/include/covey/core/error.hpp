#pragma once

#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "covey/core/compiler.hpp"

namespace covey {
namespace detail {

/// One piece of a message: text or a number. Nothing is formatted unless the message is needed.
class MessagePart {
 public:
  MessagePart(const char* text) : text_(text) {}
  MessagePart(const std::string& text) : text_(text.c_str()) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  MessagePart(Number value) : value_(double(value)), is_whole_(std::is_integral_v<Number>) {}

  void append_to(std::string& message) const {
    char digits[32];
    if (!text_) std::snprintf(digits, sizeof digits, is_whole_ ? "%.0f" : "%g", value_);
    message += text_ ? text_ : digits;
  }

 private:
  const char* text_ = nullptr;
  double value_ = 0;
  bool is_whole_ = false;
};

COVEY_COLD inline std::string joined(std::initializer_list<MessagePart> parts) {
  std::string message;
  for (const MessagePart& part : parts) part.append_to(message);
  return message;
}

[[noreturn]] COVEY_COLD inline void throw_invalid(std::initializer_list<MessagePart> parts) {
  throw std::invalid_argument(joined(parts));
}

template <class... Parts>
std::string text_of(const Parts&... parts) {
  return joined({parts...});
}

/// Throws std::invalid_argument with the parts as its message.
template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw_invalid({parts...});
}

/// The same, unless the condition holds.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) throw_invalid({parts...});
}

}  // namespace detail

/// A bad value in one cell. A caller that passed a piece of its data can renumber the row.
struct CellError : std::invalid_argument {
  COVEY_COLD CellError(const char* input_name, const std::string& bad_value, std::int64_t bad_row,
                       std::int64_t bad_column, const char* broken_rule)
      : std::invalid_argument(detail::text_of(input_name, " has ", bad_value, " at row ", bad_row,
                                              ", column ", bad_column, "; ", broken_rule)),
        input(input_name),
        value(bad_value),
        row(bad_row),
        column(bad_column),
        rule(broken_rule) {}

  std::string input, value;
  std::int64_t row, column;
  std::string rule;
};

/// More clusters were asked for than there are different rows.
struct TooFewDistinctRows : std::invalid_argument {
  COVEY_COLD TooFewDistinctRows(std::int64_t clusters, std::int64_t distinct_rows)
      : std::invalid_argument(detail::text_of("k is ", clusters, ", but X has only ", distinct_rows,
                                              " distinct row", distinct_rows == 1 ? "" : "s")),
        k(clusters),
        distinct(distinct_rows) {}

  std::int64_t k, distinct;
};

}  // namespace covey
