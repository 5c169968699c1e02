#pragma once

#include <optional>

#include "covey/categorical/ballots.hpp"
#include "covey/core/checks.hpp"
#include "covey/core/context.hpp"

/// Condorcet clustering of categorical records (after Michaud, 1997). A field votes +1 where two
/// records agree and -1 where they differ; a missing value casts no vote.
namespace covey {

/// When the passes stop, and how many clusters they may open.
struct CondorcetOptions {
  Index max_passes = 20;
  std::optional<Index> max_clusters = {};
  double tol = 0;  // stop after a pass that moves less than this share of the records
};

/// The clusters that the vote settled on.
struct Condorcet {
  Labels labels;
  Index score = 0;    // the sum of the votes over all pairs within clusters
  Matrix<Row> modes;  // each cluster's commonest code per field; -1 if it has none
  Index n_passes = 0;
  bool converged = false;
};

namespace detail {

inline void check_records(MatrixView<Row> records, const char* name) {
  check_shape(records, name);
  require(records.rows <= max_rows / records.cols, name, " has ", records.rows, " x ", records.cols,
          " cells; the limit is ", max_rows);
  require(std::ranges::max(records.flat()) < max_rows, name, " has a code of ", max_rows,
          " or more; number the values from 0");
}

/// Renumbers the clusters that have members, in their order, and describes them.
inline void describe(Condorcet& result, const Ballots& ballots, Index fields) {
  std::vector<Row> number(ballots.clusters());
  Row k = 0;
  for (Row c = 0; c < ballots.clusters(); ++c) {
    number[c] = k;
    k += ballots.size(c) > 0;
  }
  for (Index& label : result.labels) label = number[label];
  result.modes = Matrix<Row>(k, fields);
  std::ranges::fill(result.modes.values, -1);
  Matrix<Row> commonest(k, fields);
  const auto pairs = [](Index members) { return members * (members - 1) / 2; };
  for (Row c = 0; c < ballots.clusters(); ++c) result.score -= fields * pairs(ballots.size(c));
  ballots.for_each_count([&](Row cluster, Index field, Row code, Row members) {
    result.score += code < 0 ? pairs(ballots.size(cluster)) - pairs(ballots.size(cluster) - members)
                             : 2 * pairs(members);
    if (Row& most = commonest.row(number[cluster])[field]; code >= 0 && members > most)
      most = members, result.modes.row(number[cluster])[field] = code;
  });
}

}  // namespace detail

/// In order, each record joins the cluster with the highest score, the earliest on a tie, or opens
/// a new one if every score is negative. On later passes it moves only for a strictly better score.
/// Codes count from 0 in each column, and a negative one is missing.
inline Condorcet condorcet(MatrixView<Row> records, const CondorcetOptions& options = {},
                           const Context& context = Context{}) {
  detail::check_records(records, "the table");
  detail::require(options.max_passes >= 1 && options.max_clusters.value_or(1) >= 1,
                  "max_passes and max_clusters must be at least 1");
  detail::require(options.tol >= 0 && options.tol <= 1, "tol must be from 0 to 1, not ",
                  options.tol);
  detail::Ballots ballots(records);
  Condorcet result;
  result.labels.assign(records.rows, -1);
  for (Index in_use = 0; result.n_passes < options.max_passes && !result.converged;
       ++result.n_passes) {
    Index moved = 0;
    for (Index i = 0; i < records.rows; ++i) {
      const Row own = Row(result.labels[i]);
      if (own >= 0) {
        ballots.count(records.row(i), own, -1);
        in_use -= ballots.size(own) == 0;
      }
      const bool may_open = in_use < options.max_clusters.value_or(max_rows);
      Row own_score = 0;
      auto [cluster, score] = ballots.best(records.row(i), own, own_score, !may_open);
      if (may_open && score < 0) {
        cluster = -1;
        score = 0;
      }
      if (own >= 0 && score <= own_score) cluster = own;
      if (cluster < 0) cluster = ballots.open();
      in_use += ballots.size(cluster) == 0;
      ballots.count(records.row(i), cluster, 1);
      result.labels[i] = cluster;
      moved += cluster != own;
      if (i % 64 == 0)
        context.report(result.n_passes * records.rows + i, options.max_passes * records.rows);
    }
    result.converged = moved == 0 || double(moved) < options.tol * double(records.rows);
  }
  detail::describe(result, ballots, records.cols);
  return result;
}

/// For each new record, the cluster of the labelled records that it scores highest with.
inline Labels condorcet_predict(MatrixView<Row> records, std::span<const Index> labels,
                                MatrixView<Row> fresh, const Context& context = Context{}) {
  detail::check_records(records, "the table");
  detail::check_records(fresh, "the new table");
  detail::require(fresh.cols == records.cols, "the new table has ", fresh.cols,
                  " columns, and the clusters have ", records.cols);
  detail::require(std::ssize(labels) == records.rows, "there are ", labels.size(), " labels for ",
                  records.rows, " records");
  detail::Ballots ballots(records);
  for (Index i = 0; i < records.rows; ++i) {
    detail::require(labels[i] >= 0 && labels[i] < records.rows, "the label of record ", i, " is ",
                    labels[i]);
    while (labels[i] >= ballots.clusters()) ballots.open();
    ballots.count(records.row(i), Row(labels[i]), 1);
  }
  Labels predicted(fresh.rows);
  for (Index i = 0; i < fresh.rows; ++i) {
    Row unused;
    predicted[i] = ballots.best(fresh.row(i), -1, unused, true).cluster;
    if (i % 64 == 0) context.report(i, fresh.rows);
  }
  return predicted;
}

}  // namespace covey
