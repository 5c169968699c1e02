#include "check.hpp"

#include <covey/categorical/condorcet.hpp>
#include <covey/categorical/mona.hpp>

using namespace covey;

TEST(condorcet_groups_records_that_mostly_agree) {
  const Row codes[] = {0, 1, 0, 2, 1, 0, 2, 1, 2, 1, 1, 2, 2, 1, 1, 1, 1, 2, 1, 2, 1, 1, 2, 0, 1};
  const MatrixView records(codes, 5, 5);
  const Condorcet votes = condorcet(records);
  CHECK_EQUAL(votes.labels, Labels{0, 0, 1, 1, 1});
  CHECK_EQUAL(votes.score, 4);
  CHECK_EQUAL(condorcet_predict(records, votes.labels, records), votes.labels);
}

TEST(mona_fills_a_gap_and_its_rules_give_its_labels) {
  const std::int8_t bits[] = {0, 0, 1, 1, 1, -1, 0, 0};
  const MatrixView records(bits, 4, 2);
  const Mona rules = mona(records);
  CHECK_EQUAL(rules.labels, Labels{0, 1, 1, 0});
  CHECK_EQUAL(mona_predict(records, rules.splits, rules.fills), rules.labels);
}
