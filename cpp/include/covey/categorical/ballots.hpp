#pragma once

#include "covey/kernels/kernels.hpp"

namespace covey::detail {

/// For each cluster, how many members have each value of each field. That gives a record's
/// Condorcet score without looking at pairs: it is twice the members' agreements with it, less the
/// members' votes on the fields that it has.
///
/// Common values have a dense row of counts over the clusters; rare ones a list of the clusters
/// that hold them, so that an identifier costs no more than its own cells.
class Ballots {
 public:
  struct Choice {
    Row cluster = -1, score = -1;
  };

  /// Codes count from 0 in each column; a negative one is missing.
  explicit Ballots(MatrixView<Row> records)
      : first_value_(records.cols + 1), missing_row_(records.cols, -1) {
    std::vector<std::vector<Row>> counts(records.cols);
    for (Index i = 0; i < records.rows; ++i)
      for (Index f = 0; f < records.cols; ++f) {
        const Row code = records.row(i)[f];
        if (code >= std::ssize(counts[f])) counts[f].resize(code + 1);
        if (code >= 0) {
          ++counts[f][code];
        } else if (missing_row_[f] < 0) {
          missing_row_[f] = dense_rows_;
          ++dense_rows_;
        }
      }
    for (Index f = 0; f < records.cols; ++f) {
      for (const Row count : counts[f]) {
        const bool is_common = count > 1 && count >= records.rows / rare_below;
        place_.push_back(is_common ? dense_rows_ : ~lists_count_);
        ++(is_common ? dense_rows_ : lists_count_);
      }
      first_value_[f + 1] = std::ssize(place_);
    }
    lists_.resize(lists_count_);
    widen();
  }

  Row clusters() const { return clusters_; }
  Row size(Row cluster) const { return sizes_[cluster]; }

  Row open() {
    if (clusters_ == capacity_) widen();
    return clusters_++;
  }

  /// Adds a record to a cluster (sign 1) or takes it out (sign -1).
  void count(const Row* record, Row cluster, Row sign) {
    sizes_[cluster] += sign;
    COVEY_ASSERT(sizes_[cluster] >= 0);
    if (sizes_[cluster] == (sign > 0)) handicap_[cluster] = sign > 0 ? 0 : unused;
    for (Index f = 0; f < fields(); ++f) {
      const Row place = record[f] < 0 ? missing_row_[f] : place_[first_value_[f] + record[f]];
      if (place >= 0) {
        dense_[place * capacity_ + cluster] += record[f] < 0 ? sign : 2 * sign;
        continue;
      }
      auto& list = lists_[~place];
      auto entry = std::ranges::find(list, cluster, &Entry::cluster);
      if (entry == list.end()) entry = list.insert(entry, {.cluster = cluster, .twice = 0});
      entry->twice += 2 * sign;
      if (entry->twice == 0) {
        *entry = list.back();
        list.pop_back();
      }
    }
  }

  /// The earliest cluster of the highest score, for a record that is in none. Unless `exact`, any
  /// negative score may stand for a negative best one. `own`, if not -1, gets its score put in
  /// own_score.
  Choice best(const Row* record, Row own, Row& own_score, bool exact) {
    rows_.clear();
    touched_.clear();
    Row voting = 0;
    Row lead = 0;  // the best score per member that a cluster on none of the lists can have
    for (Index f = 0; f < fields(); ++f) {
      if (record[f] < 0) continue;
      ++voting;
      if (missing_row_[f] >= 0) rows_.push_back(&dense_[missing_row_[f] * capacity_]);
      const Index value = first_value_[f] + record[f];
      const bool known = value < first_value_[f + 1];
      if (known && place_[value] >= 0) {
        rows_.push_back(&dense_[place_[value] * capacity_]);
        ++lead;
        continue;
      }
      lead -= missing_row_[f] < 0;
      if (!known) continue;
      for (const Entry& entry : lists_[~place_[value]]) {
        if (rare_[entry.cluster] == 0) touched_.push_back(entry.cluster);
        rare_[entry.cluster] += entry.twice;
      }
    }
    const auto score_of = [&](Row c) {
      Row score = handicap_[c] + rare_[c] - voting * sizes_[c];
      for (const Row* row : rows_) score += row[c];
      return score;
    };
    if (own >= 0) own_score = sizes_[own] > 0 ? score_of(own) : 0;

    Choice choice;
    if (lead < 0 && !exact && std::ssize(touched_) * 8 < clusters_) {
      for (const Row c : touched_)
        if (const Row score = score_of(c);
            score > choice.score || (score == choice.score && c < choice.cluster))
          choice = {.cluster = c, .score = score};
    } else if (clusters_ > 0) {
      const Index count = round_up(clusters_, line);
      std::copy_n(handicap_.begin(), count, scores_.begin());
      for (const Row c : touched_) scores_[c] += rare_[c];
      const Index c = kernels<CountKernels>().tally(rows_.data(), std::ssize(rows_), sizes_.data(),
                                                    voting, count, scores_.data());
      if (sizes_[c] > 0) choice = {.cluster = Row(c), .score = scores_[c]};
    }
    for (const Row c : touched_) rare_[c] = 0;
    return choice;
  }

  /// Calls visit(cluster, field, code, members) for every value that a cluster holds; code -1 is
  /// missing.
  template <class Visit>
  void for_each_count(Visit visit) const {
    for (Index f = 0; f < fields(); ++f)
      for (Row code = missing_row_[f] < 0 ? 0 : -1; code < first_value_[f + 1] - first_value_[f];
           ++code) {
        const Row place = code < 0 ? missing_row_[f] : place_[first_value_[f] + code];
        if (place < 0)
          for (const Entry& entry : lists_[~place]) visit(entry.cluster, f, code, entry.twice / 2);
        for (Row c = 0; c < clusters_ && place >= 0; ++c)
          if (const Row count = dense_[place * capacity_ + c])
            visit(c, f, code, code < 0 ? count : count / 2);
      }
  }

 private:
  struct Entry {
    Row cluster, twice;
  };

  /// A value in fewer than one record of this many is rare: its list is then shorter to walk than a
  /// row.
  static constexpr Index rare_below = 64;
  static constexpr Index line = 16;
  static constexpr Row unused = std::numeric_limits<Row>::min();

  Index fields() const { return std::ssize(missing_row_); }

  void widen() {
    // An odd number of lines, so that rows fall in different cache sets.
    const Index wider = 2 * capacity_ + line;
    require_memory(double(dense_rows_) * double(wider) * sizeof(Row),
                   "the value counts of this many clusters");
    Buffer<Row> dense(dense_rows_ * wider, 0);
    for (Index r = 0; r < dense_rows_; ++r)
      std::copy_n(dense_.begin() + r * capacity_, capacity_, dense.begin() + r * wider);
    dense_ = std::move(dense);
    capacity_ = wider;
    sizes_.resize(wider, 0);
    rare_.resize(wider, 0);
    scores_.resize(wider);
    handicap_.resize(wider, unused);
  }

  std::vector<Index> first_value_;
  std::vector<Row> missing_row_;  // by field; -1 if it has no gaps
  std::vector<Row> place_;        // by value: a dense row, or the complement of a list's number
  Row dense_rows_ = 0, lists_count_ = 0, clusters_ = 0;
  Index capacity_ = 0;
  Buffer<Row> dense_;  // twice the count of a value; the plain count of missing ones
  std::vector<std::vector<Entry>> lists_;
  Buffer<Row> sizes_, handicap_, rare_, scores_;  // handicap_ keeps empty clusters from winning
  std::vector<const Row*> rows_;
  std::vector<Row> touched_;
};

}  // namespace covey::detail
