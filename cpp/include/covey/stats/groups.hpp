#pragma once

#include "covey/core/error.hpp"
#include "covey/core/matrix.hpp"

namespace covey::detail {

/// The rows grouped by label, with unused labels left out.
struct Groups {
  std::vector<Row> rows;       // group after group
  std::vector<Row> starts{0};  // of each group among those, and the end of the last
  std::vector<Row> of_row;

  COVEY_NOINLINE Groups(LabelSpan labels, Index n) : rows(n), of_row(n) {
    require(std::ssize(labels) == n, "there are ", labels.size(), " labels for ", n, " rows");
    std::vector<Row> members(n), group_of(n);
    for (Index i = 0; i < n; ++i) {
      require(labels[i] >= 0 && labels[i] < n, "the label of row ", i, " is ", labels[i],
              "; labels must be from 0 to ", n - 1);
      ++members[labels[i]];
    }
    for (Index label = 0; label < n; ++label) {
      if (members[label] == 0) continue;
      group_of[label] = Row(count());
      starts.push_back(starts.back() + members[label]);
    }
    std::vector<Row> next = starts;
    for (Row i = 0; i < n; ++i) {
      of_row[i] = group_of[labels[i]];
      rows[next[of_row[i]]] = i;
      ++next[of_row[i]];
    }
  }

  Index count() const { return std::ssize(starts) - 1; }
  Index size(Index group) const { return starts[group + 1] - starts[group]; }

  void require_comparable(const char* score) const {
    require(count() >= 2 && count() < std::ssize(rows), score,
            " needs from 2 to n - 1 clusters; there are ", count(), " for ", rows.size(), " rows");
  }
};

}  // namespace covey::detail
