#pragma once

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>

namespace covey {

namespace detail {

template <class... Parts>
std::string text_of(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

}  // namespace detail

/// A bad value in one row. A caller that passed a piece of its data can renumber the row.
struct RowError : std::invalid_argument {
  RowError(const std::string& text_before, std::int64_t bad_row, const std::string& text_after)
      : std::invalid_argument(detail::text_of(text_before, bad_row, text_after)),
        before(text_before),
        row(bad_row),
        after(text_after) {}

  std::string before;
  std::int64_t row;
  std::string after;
};

/// More clusters were asked for than there are different rows.
struct TooFewDistinctRows : std::invalid_argument {
  TooFewDistinctRows(std::int64_t k, std::int64_t distinct_rows)
      : std::invalid_argument(detail::text_of("k is ", k, ", but X has only ", distinct_rows,
                                              " distinct row", distinct_rows == 1 ? "" : "s")),
        distinct(distinct_rows) {}

  std::int64_t distinct;
};

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw std::invalid_argument(detail::text_of(parts...));
}

/// Throws std::invalid_argument with the parts as its message, unless the condition holds.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(parts...);
}

}  // namespace covey
